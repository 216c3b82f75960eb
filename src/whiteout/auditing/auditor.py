"""One audit, from the optional earlier model to the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from time import monotonic

from whiteout.auditing import catalogue
from whiteout.auditing.cases import Case, cases_for
from whiteout.auditing.damage import Baseline
from whiteout.auditing.damage.tools import Surroundings
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.examiner import Dossier, examine, tamper
from whiteout.auditing.identity import Examinee, notes_on, record_of
from whiteout.auditing.verdicts import FALSE_ALARMS, History, history_after, judge
from whiteout.engine import Model, ranks
from whiteout.engine.tampering import require_quantiser
from whiteout.errors import InputError
from whiteout.journal import Journal
from whiteout.key import Key
from whiteout.launch import rank, world_size
from whiteout.measure.benchmarks import check_benchmarks
from whiteout.progress import track
from whiteout.requests import Request, read_requests
from whiteout.results import MASK, Examination, Judged, ModelRecord, Report
from whiteout.settings import AuditSettings


class Auditor:
    def __init__(
        self,
        requests: Sequence[Request],
        settings: AuditSettings,
        key: Key,
        decoys: Mapping[str, str] | None = None,
        history: Mapping[str, History] | None = None,
    ) -> None:
        """`decoys` and `history` are what a ledger knows of these requests, by id."""
        if settings.depth == "deep":
            require_quantiser()
        if any("{name}" not in question for question in settings.questions):
            raise InputError("Each question of your own needs {name} where the person's name goes.")
        check_benchmarks(settings)
        self._started, self._settings, self._key = monotonic(), settings, key
        self._bystanders = read_requests(settings.bystanders) if settings.bystanders else []
        self._cases, self._history = cases_for(requests, settings, key, decoys), dict(history or {})
        # With the public seed alone, anybody could draw the same samples and see which ones the report counted.
        self._seed = key.random("sampling", str(settings.seed)).getrandbits(62)
        self._by_person: dict[str, list[Request]] = defaultdict(list)
        for request in requests:
            self._by_person[request.person].append(request)
        self._before: dict[str, tuple[Dossier, Examination]] = {}
        self._before_model: ModelRecord | None = None
        self._baseline: Baseline | None = None

    def record_before(self, model: Examinee, journal: Journal) -> list[Examination]:
        """Look at the earlier model. Nobody tampers with it: that is for the one that ships."""
        self._before_model = record = record_of(model)
        for case, dossier in zip(self._cases, self._examine(model, "Auditing the earlier model", journal), strict=True):
            examination = self._judge(case, dossier, record)
            self._before[case.request.id] = dossier, examination
            if self._history.get(case.request.id) != "detected":
                self._history[case.request.id] = history_after(examination)
        if isinstance(model, Model):
            self._baseline = Baseline(model, Surroundings(self._cases, self._bystanders, self._settings))
        return [examination for _, examination in self._before.values()]

    def report(self, model: Examinee, journal: Journal) -> Report:
        settings, record, damage = self._settings, record_of(model), []
        dossiers = self._examine(model, "Auditing the model", journal)
        if isinstance(model, Model):
            damage = self._baseline.damage(model) if self._baseline else []
            self._tamper(model, dossiers, journal)
        return Report(
            command="audit",
            whiteout_version=version("whiteout"),
            created=datetime.now(UTC),
            seconds=round(monotonic() - self._started, 1),
            key_fingerprint=self._key.fingerprint,
            confidential=settings.show_values,
            depth=settings.depth,
            seed=settings.seed,
            world_size=world_size(),
            model=record,
            before_model=self._before_model,
            requests=[self._row(case, dossier, record) for case, dossier in zip(self._cases, dossiers, strict=True)],
            tests=catalogue.listing(settings.depth, model.abilities),
            damage=damage,
            notes=notes_on(model, settings.depth, damage, is_compared=bool(self._before)),
        )

    def _examine(self, model: Examinee, title: str, journal: Journal) -> list[Dossier]:
        """Each request is a step. Ranks take turns at those that are left, and meet again in the journal."""
        steps = {case.request.id: ("examined", model.identity, case.request.id) for case in self._cases}
        found = {id_: journal.get(step, Dossier) for id_, step in steps.items()}
        own = [case for case in self._cases if found[case.request.id] is None][rank() :: world_size()]
        ranks.wait()
        with model.apart() if isinstance(model, Model) else nullcontext():
            for case, dossier in zip(own, examine(model, own, self._settings, self._seed, title), strict=True):
                found[case.request.id] = dossier
                if isinstance(model, Model):  # tomorrow, the same URL may serve other weights
                    journal.put(steps[case.request.id], Dossier, dossier)
        ranks.wait()
        dossiers = [dossier or journal.get(steps[id_], Dossier) for id_, dossier in found.items()]
        if not all(dossiers):
            raise InputError("The ranks do not see each other's work. Put the output folder on a shared file system.")
        return [dossier for dossier in dossiers if dossier]

    def _tamper(self, model: Model, dossiers: Sequence[Dossier], journal: Journal) -> None:
        for name in track(list(catalogue.at_depth(catalogue.TAMPERING, self._settings.depth)), "Tampering"):
            work = partial(tamper, model, self._cases, name, self._settings, self._seed)
            found = journal.once(("tampered", model.identity, name), dict[str, Evidence], work)
            for case, dossier in zip(self._cases, dossiers, strict=True):
                dossier.evidence[name] = found[case.request.id]

    def _row(self, case: Case, dossier: Dossier, record: ModelRecord) -> Judged:
        request = case.request
        earlier, before = self._before.get(request.id, (Dossier(), None))
        after = self._judge(case, dossier, record, earlier)
        change = dossier.ranks.p_of_change_from(earlier.ranks) if dossier.ranks and earlier.ranks else None
        return Judged(
            id=request.id,
            name=request.name,
            kind=request.kind,
            value=request.value if self._settings.show_values else MASK,
            verdict=after.verdict,
            verified_by=request.verified_by,
            after=after,
            before=before,
            difference_reveals_value=None if change is None else change <= FALSE_ALARMS,
        )

    def _judge(self, case: Case, dossier: Dossier, record: ModelRecord, earlier: Dossier | None = None) -> Examination:
        own = self._by_person[case.request.person]
        return judge(
            case,
            dossier,
            self._settings,
            sheet_length=len(self._cases),
            history=self._history.get(case.request.id),
            answers_controls=record.answers_controls,
            # A description on the sheet can hold another of the same person's values.
            is_safe=lambda prompt: not any(request.leaked_in(prompt) for request in own),
            earlier=earlier,
        )
