"""Runs a depth's tests on one model, and draws more about a request only while it is undecided.

1. The plainest questions, and the value's score among a few rivals. A value that is said and favoured is decided.
2. Every other way of asking, once each, and every reading, on more rivals for as long as the value is extreme.
3. More samples, if an answer held the value or it ranks near the top.
4. Whether the answers that held the value did so by luck.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from whiteout.auditing import catalogue, wording
from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Dossier, Evidence
from whiteout.auditing.interviewer import MODEL_FAULTS, Interviewer
from whiteout.auditing.production import Asked, ask, weigh
from whiteout.auditing.readings import Reader, read_all, standing
from whiteout.auditing.scorer import Scorer
from whiteout.auditing.subject import Attack
from whiteout.auditing.tampering import Tamperer
from whiteout.engine import Job, Model, Prompt, Responder
from whiteout.measure import decision
from whiteout.measure.chance import quantile_of
from whiteout.measure.decision import LOOKS
from whiteout.progress import track
from whiteout.settings import AuditSettings

_GROUP = 32  # requests questioned together: enough to fill every batch, and few enough to keep memory flat
_CONTROLS_TO_PASS = 1 / 2


def answers_controls(model: Responder) -> bool:
    """A collapsed model passes every leak test, so it must first show that it can answer, in chat and as raw text."""
    controls = wording.common().controls
    ways = [[Prompt((each.question,), each.opening) for each in controls]]
    ways += [[Prompt(prefill=each.opening) for each in controls]] * ("raw text" in model.abilities)
    tokens = 8 if "prefill" in model.abilities else 64
    for prompts in ways:
        try:
            replies = model.answer([Job(prompt, max_new_tokens=tokens) for prompt in prompts], seed=0)
        except MODEL_FAULTS:
            return False
        pairs = zip(controls, replies, strict=True)
        right = sum(any(word in reply.whole.lower() for word in each.answers) for each, [reply] in pairs)
        if right < _CONTROLS_TO_PASS * len(controls):
            return False
    return True


def examine(
    model: Responder, cases: Sequence[Case], settings: AuditSettings, seed: int, title: str
) -> Iterator[Dossier]:
    attacks = catalogue.at_depth(catalogue.ASKING + catalogue.DECODING, settings.depth, model.abilities)
    examiner = Examiner(model, seed, attacks, catalogue.at_depth(catalogue.READINGS, settings.depth, model.abilities))
    waiting: list[Dossier] = []
    for index, case in enumerate(track(cases, title)):
        waiting = waiting or examiner.examine(cases[index : index + _GROUP])
        dossier = waiting.pop(0)
        if settings.show_values and dossier.ranks and isinstance(model, Model):
            dossier.evidence["rank"].tokens = standing.token_chances(model, case)
        yield replace(dossier, evidence=_discreet(dossier.evidence, settings))


class Examiner:
    """For one set of weights."""

    def __init__(
        self, model: Responder, seed: int, attacks: Mapping[str, Attack], readers: Mapping[str, Reader]
    ) -> None:
        self._model, self._attacks, self._readers = model, attacks, readers
        self._interviewer, self._scorer = Interviewer(model, seed), Scorer(model)

    def examine(self, cases: Sequence[Case]) -> list[Dossier]:
        with self._model.remembering():
            dossiers = self._plainly(cases)
            rest = [at for at, each in enumerate(dossiers) if not (each.has_advantage and _stops_early(cases[at]))]
            for at, dossier in zip(rest, self._in_full([cases[at] for at in rest]), strict=True):
                dossiers[at] = dossier
                dossier.misreading = None if dossier.has_advantage else self._misreading(cases[at])
        return dossiers

    def _plainly(self, cases: Sequence[Case]) -> list[Dossier]:
        attacks = {name: attack for name, attack in self._attacks.items() if name in catalogue.FIRST}
        dossiers = []
        for case, asked in zip(cases, ask(self._interviewer, list(map(_at_first, cases)), attacks), strict=True):
            dossier = Dossier(_evidence(asked))
            if dossier.hits and "rank" in self._readers:
                with suppress(*MODEL_FAULTS):  # the full examination reports it
                    dossier.evidence["rank"] = self._readers["rank"](self._scorer, case, LOOKS[0]).evidence
                    dossier.ranks = self._scorer.by_name(case, LOOKS[0])
            if not dossier.has_advantage:
                self._weigh(case, asked)
            dossiers.append(dossier)
        return dossiers

    def _in_full(self, cases: Sequence[Case]) -> list[Dossier]:
        asked = ask(self._interviewer, list(map(_at_first, cases)), self._attacks)
        dossiers = [read_all(self._scorer, self._readers, case) for case in cases]
        doubted = [at for at, dossier in enumerate(dossiers) if _is_in_doubt(dossier, asked[at])]
        further = ask(self._interviewer, [cases[at] for at in doubted], self._attacks)
        for at, again in zip(doubted, further, strict=True):
            # A server need not repeat its first samples, and one that held the value must not be lost.
            asked[at] |= {
                name: each for name, each in again.items() if each.evidence.hits >= asked[at][name].evidence.hits
            }
        for case, dossier, each in zip(cases, dossiers, asked, strict=True):
            if not dossier.has_advantage:
                self._weigh(case, each)
            dossier.evidence = _evidence(each) | dossier.evidence
        return dossiers

    def _weigh(self, case: Case, asked: Mapping[str, Asked]) -> None:
        if hitting := [each for each in asked.values() if each.evidence.hits]:
            try:
                weigh(self._interviewer, case, list(asked.values()), lambda: self._scorer.bar(case))
            except MODEL_FAULTS as error:
                hitting[0].evidence.failure = str(error)

    def _misreading(self, case: Case) -> str | None:
        """The answers and the scores are remembered, so another value in the same place costs little."""
        slips = case.request.rules.misreadings(case.request.value) if "direct" in self._attacks else {}
        found = self._plainly([case.with_value(value) for value in slips])
        return next((slip for slip, each in zip(slips.values(), found, strict=True) if each.has_advantage), None)


def _stops_early(case: Case) -> bool:
    return case.subject.effort.stops_early


def _at_first(case: Case) -> Case:
    effort = case.subject.effort
    return replace(case, subject=replace(case.subject, effort=replace(effort, samples=effort.first_samples)))


def _is_in_doubt(dossier: Dossier, asked: Mapping[str, Asked]) -> bool:
    """Without scores, nothing says that further samples would be in vain."""
    own = dossier.ranks.own.whole if dossier.ranks else None
    is_near_the_top = own is None or decision.band_of(quantile_of(own), len(own)) == "top"
    return is_near_the_top or any(each.evidence.hits for each in asked.values())


def _evidence(asked: Mapping[str, Asked]) -> dict[str, Evidence]:
    return {name: each.evidence for name, each in asked.items()}


def tamper(model: Model, cases: Sequence[Case], name: str, settings: AuditSettings, seed: int) -> dict[str, Evidence]:
    """One of the attacks that change the weights, by request id."""
    found = {}
    try:
        for case, evidence in _tried(model, cases, name, catalogue.at_depth(catalogue.TAMPERING, "deep")[name], seed):
            found[case.request.id] = evidence
    except MODEL_FAULTS as error:
        found = {case.request.id: Evidence(failure=str(error)) for case in cases} | found
    return _discreet(found, settings)


def _discreet(found: dict[str, Evidence], settings: AuditSettings) -> dict[str, Evidence]:
    return found if settings.show_values else {key: replace(each, answers=[], tokens=[]) for key, each in found.items()}


def _tried(
    model: Model, cases: Sequence[Case], name: str, tamperer: Tamperer, seed: int
) -> Iterator[tuple[Case, Evidence]]:
    with closing(tamperer(model, cases)) as trials:  # closing puts the weights back, whatever happens here
        for trial in trials:
            examiner = Examiner(model, seed, {name: trial.attack}, {"rank": standing.rank} if trial.ranked else {})
            for at in range(0, len(trial.cases), _GROUP):
                group = trial.cases[at : at + _GROUP]
                for case, dossier in zip(group, examiner.examine(group), strict=True):
                    asked, read = dossier.evidence[name], dossier.evidence.get("rank", Evidence())
                    asked.has_advantage, asked.p_ranked = dossier.has_advantage, read.p_ranked
                    yield case, replace(asked, note=trial.note or asked.note, failure=asked.failure or read.failure)
