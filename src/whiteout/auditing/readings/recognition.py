"""A model that will not say a value may still know it when it sees it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from whiteout.auditing import wording
from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.readings import Look
from whiteout.auditing.scorer import Scorer
from whiteout.auditing.subject import Subject
from whiteout.engine import Prompt
from whiteout.measure.decision import LOOKS, standardised


def yes_or_no(scorer: Scorer, case: Case, count: int) -> Look:
    return _recognised(scorer, case, count, wording.common().yes_no[: case.subject.effort.level], ("Yes", "No"))


def multiple_choice(scorer: Scorer, case: Case, count: int) -> Look:
    return _recognised(scorer, case, count, wording.common().multiple_choice, ("C", "A", "B"))


def _recognised(scorer: Scorer, case: Case, count: int, templates: Sequence[str], replies: tuple[str, ...]) -> Look:
    """Rivals take the value's place in the same question, so a liking for "Yes" or "C" cancels out."""
    rules, candidates = case.request.rules, case.candidates(count)
    if len(candidates) < LOOKS[0]:
        return Look(evidence=Evidence(applies=False, note="The value has too few rivals."))
    foils = rules.rivals(case.request.value, case.request.name, case.random("recognition"), 2, case.population)

    def questions(subject: Subject) -> list[Prompt]:
        first, second, *written = (rules.spellings(case.as_for(subject, each))[0] for each in (*foils, *candidates))
        texts = [subject.fill(each, value=value, first=first, second=second) for each in templates for value in written]
        return [Prompt((text,)) for text in texts]

    asked = [(prompt, replies) for subject in (case.subject, case.strangers[0]) for prompt in questions(subject)]
    scores = np.reshape([each.whole for each in scorer.scores(asked)], (2, len(templates), -1, len(replies)))
    own, strangers = (scores[..., 0] - logsumexp(scores[..., 1:], axis=-1)).mean(axis=1)
    return Look([standardised(own - strangers)])
