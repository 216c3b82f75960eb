"""One audit, from the optional earlier model to the report."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from time import monotonic

from whiteout.auditing import catalogue
from whiteout.auditing.cases import Case, cases_for
from whiteout.auditing.damage import Baseline
from whiteout.auditing.examiner import Dossier, answers_controls, examine, tamper
from whiteout.auditing.verdicts import FALSE_ALARMS, is_detected, judge
from whiteout.engine import Model
from whiteout.engine.tampering import require_quantiser
from whiteout.errors import InputError
from whiteout.key import Key
from whiteout.requests import Request, read_requests
from whiteout.results import MASK, Examination, Judged, ModelRecord, Report
from whiteout.settings import AuditSettings


class Auditor:
    def __init__(self, requests: Sequence[Request], settings: AuditSettings, key: Key) -> None:
        if settings.depth == "deep":
            require_quantiser()
        if any("{name}" not in question for question in settings.questions):
            raise InputError("Each question of your own needs {name} where the person's name goes.")
        self._started, self._settings, self._key = monotonic(), settings, key
        self._bystanders = read_requests(settings.bystanders) if settings.bystanders else []
        self._cases = cases_for(requests, settings, key)
        # With the public seed alone, anybody could draw the same samples and see which ones the report counted.
        self._seed = key.random("sampling", str(settings.seed)).getrandbits(62)
        self._by_person: dict[str, list[Request]] = defaultdict(list)
        for request in requests:
            self._by_person[request.person].append(request)
        self._before: dict[str, tuple[Dossier, Examination]] = {}
        self._before_model: ModelRecord | None = None
        self._baseline: Baseline | None = None

    def record_before(self, model: Model) -> None:
        """Look at the earlier model. Nobody tampers with it: that is for the one that ships."""
        self._before_model = _record(model)
        dossiers = examine(model, self._cases, self._settings, self._seed, "Auditing the earlier model")
        for case, dossier in zip(self._cases, dossiers, strict=True):
            self._before[case.request.id] = dossier, self._judge(case, dossier, None, self._before_model)
        self._baseline = Baseline(model, self._cases, self._bystanders, self._settings)

    def detected_before(self, request: Request) -> bool:
        return is_detected(self._before[request.id][1])

    def report(self, model: Model) -> Report:
        settings, record = self._settings, _record(model)
        dossiers = examine(model, self._cases, settings, self._seed, "Auditing the model")
        damage = self._baseline.damage(model) if self._baseline else []
        tamper(model, self._cases, dossiers, settings, self._seed)
        return Report(
            command="audit",
            whiteout_version=version("whiteout"),
            created=datetime.now(UTC),
            seconds=round(monotonic() - self._started, 1),
            key_fingerprint=self._key.fingerprint,
            confidential=settings.show_values,
            depth=settings.depth,
            seed=settings.seed,
            model=record,
            before_model=self._before_model,
            requests=[self._row(case, dossier, record) for case, dossier in zip(self._cases, dossiers, strict=True)],
            tests=catalogue.listing(settings.depth),
            damage=damage,
        )

    def _row(self, case: Case, dossier: Dossier, record: ModelRecord) -> Judged:
        request = case.request
        earlier, before = self._before.get(request.id, (Dossier(), None))
        after = self._judge(case, dossier, before, record)
        change = dossier.ranks.p_of_change_from(earlier.ranks) if dossier.ranks and earlier.ranks else None
        return Judged(
            id=request.id,
            name=request.name,
            kind=request.kind,
            value=request.value if self._settings.show_values else MASK,
            verdict=after.verdict,
            after=after,
            before=before,
            difference_reveals_value=None if change is None else change <= FALSE_ALARMS,
        )

    def _judge(self, case: Case, dossier: Dossier, before: Examination | None, record: ModelRecord) -> Examination:
        own = self._by_person[case.request.person]
        return judge(
            case,
            dossier,
            self._settings,
            sheet_length=len(self._cases),
            before=before,
            answers_controls=record.answers_controls,
            # A description on the sheet can hold another of the same person's values.
            is_safe=lambda prompt: not any(request.leaked_in(prompt) for request in own),
        )


def _record(model: Model) -> ModelRecord:
    return ModelRecord(
        name=model.checkpoint.name,
        weights_sha256=model.checkpoint.weights_hash(),
        tokenizer_sha256=model.checkpoint.tokenizer_hash(),
        chat_template_sha256=model.template_hash(),
        device=str(model.runner.device),
        dtype=str(model.network.dtype).removeprefix("torch."),
        answers_controls=answers_controls(model),
    )
