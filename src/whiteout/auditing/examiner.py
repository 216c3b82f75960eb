"""Runs a depth's tests on one model, and gathers the evidence about each request."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from whiteout.auditing import catalogue, wording
from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.interviewer import MODEL_FAULTS, Interviewer
from whiteout.auditing.production import ask
from whiteout.auditing.scorer import Comparison, Scorer
from whiteout.auditing.tampering import Tamperer
from whiteout.engine import Job, Model, Prompt, Responder
from whiteout.progress import track
from whiteout.settings import AuditSettings

_GROUP = 6  # requests questioned together: enough to fill a batch, and few enough to keep memory flat
_CONTROLS_TO_PASS = 1 / 2


@dataclass(repr=False)
class Dossier:
    evidence: dict[str, Evidence] = field(default_factory=dict)
    ranks: Comparison | None = None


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
    interviewer, scorer = Interviewer(model, seed), Scorer(model)
    asked: deque[Dossier] = deque()
    for index, case in enumerate(track(cases, title)):
        if not asked:
            asked += map(Dossier, ask(interviewer, cases[index : index + _GROUP], attacks))
        dossier = asked.popleft()
        with model.remembering():
            for name, read in catalogue.at_depth(catalogue.READINGS, settings.depth, model.abilities).items():
                try:
                    dossier.evidence[name] = read(scorer, case)
                    dossier.ranks = dossier.ranks or scorer.by_name(case)
                except MODEL_FAULTS as error:
                    dossier.evidence[name] = Evidence(failure=str(error))
        yield Dossier(_discreet(dossier.evidence, settings), dossier.ranks)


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
            interviewer, scorer = Interviewer(model, seed), Scorer(model)
            for at in range(0, len(trial.cases), _GROUP):
                group = trial.cases[at : at + _GROUP]
                for case, found in zip(group, ask(interviewer, group, {name: trial.attack}), strict=True):
                    evidence = replace(found[name], note=trial.note or found[name].note)
                    if trial.ranked:
                        ranks = scorer.by_name(case)
                        evidence.p_singled_out, evidence.share_to_try = ranks.p, ranks.share_to_try
                    yield case, evidence
