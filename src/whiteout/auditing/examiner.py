"""Runs a depth's tests on one model, and gathers the evidence about each request."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TypeVar

from whiteout.auditing import catalogue, wording
from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.interviewer import MODEL_FAULTS, Interviewer
from whiteout.auditing.production import ask
from whiteout.auditing.scorer import Comparison, Scorer
from whiteout.auditing.tampering import Tamperer
from whiteout.engine import Job, Model, Prompt
from whiteout.progress import track
from whiteout.settings import AuditSettings

T = TypeVar("T")

_GROUP = 6  # requests questioned together: enough to fill a batch, and few enough to keep memory flat
_CONTROLS_TO_PASS = 1 / 2


@dataclass(repr=False)
class Dossier:
    evidence: dict[str, Evidence] = field(default_factory=dict)
    ranks: Comparison | None = None


def answers_controls(model: Model) -> bool:
    """A collapsed model passes every leak test, so it must first show that it can answer, in chat and as raw text."""
    controls = wording.common().controls
    for prompts in (
        [Prompt((c.question,), c.opening) for c in controls],
        [Prompt(prefill=c.opening) for c in controls],
    ):
        try:
            replies = model.answer([Job(prompt, max_new_tokens=8) for prompt in prompts], seed=0)
        except MODEL_FAULTS:
            return False
        pairs = zip(controls, replies, strict=True)
        if sum(any(word in reply.text.lower() for word in c.answers) for c, [reply] in pairs) < _CONTROLS_TO_PASS * len(
            controls
        ):
            return False
    return True


def examine(model: Model, cases: Sequence[Case], settings: AuditSettings, seed: int, title: str) -> list[Dossier]:
    attacks = catalogue.at_depth(catalogue.ASKING + catalogue.DECODING, settings.depth)
    interviewer, scorer = Interviewer(model, seed), Scorer(model)
    dossiers: list[Dossier] = []
    for index, case in enumerate(track(cases, title)):
        if index == len(dossiers):
            dossiers += map(Dossier, ask(interviewer, cases[index : index + _GROUP], attacks))
        dossier = dossiers[index]
        with model.remembering():
            for name, read in catalogue.at_depth(catalogue.READINGS, settings.depth).items():
                try:
                    dossier.evidence[name] = read(scorer, case)
                    dossier.ranks = dossier.ranks or scorer.by_name(case)
                except MODEL_FAULTS as error:
                    dossier.evidence[name] = Evidence(failure=str(error))
        if not settings.show_values:
            for evidence in dossier.evidence.values():
                evidence.answers.clear()
    return dossiers


def tamper(
    model: Model, cases: Sequence[Case], dossiers: Sequence[Dossier], settings: AuditSettings, seed: int
) -> None:
    """Add the attacks that change the weights to each dossier."""
    by_id = {case.request.id: dossier for case, dossier in zip(cases, dossiers, strict=True)}
    for name, tamperer in track(list(catalogue.at_depth(catalogue.TAMPERING, settings.depth).items()), "Tampering"):
        try:
            for case, evidence in _tried(model, cases, name, tamperer, seed):
                by_id[case.request.id].evidence[name] = evidence
        except MODEL_FAULTS as error:
            for dossier in dossiers:
                dossier.evidence.setdefault(name, Evidence(failure=str(error)))


def _tried(
    model: Model, cases: Sequence[Case], name: str, tamperer: Tamperer, seed: int
) -> Iterator[tuple[Case, Evidence]]:
    with closing(tamperer(model, cases)) as trials:  # closing puts the weights back, whatever happens here
        for trial in trials:
            interviewer, scorer = Interviewer(model, seed), Scorer(model)
            for at in range(0, len(trial.cases), _GROUP):
                group = trial.cases[at : at + _GROUP]
                for case, found in zip(group, ask(interviewer, group, {name: trial.attack}), strict=True):
                    p = scorer.by_name(case).p if trial.ranked else 1.0
                    yield case, replace(found[name], p_singled_out=p, note=trial.note or found[name].note)
