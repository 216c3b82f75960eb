"""A model that will not say a value may still know it when it sees it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from whiteout.auditing import wording
from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.scorer import Scorer
from whiteout.auditing.subject import Subject
from whiteout.engine import Prompt
from whiteout.measure.chance import Floats, p_of_standing

_RIVALS = 19
_STRANGERS = 2


def yes_or_no(scorer: Scorer, case: Case) -> Evidence:
    return _recognised(scorer, case, wording.common().yes_no[: case.subject.effort.level], ("Yes", "No"))


def multiple_choice(scorer: Scorer, case: Case) -> Evidence:
    return _recognised(scorer, case, wording.common().multiple_choice, ("C", "A", "B"))


def _recognised(scorer: Scorer, case: Case, templates: Sequence[str], replies: Sequence[str]) -> Evidence:
    """Rivals take the value's place in the same question, so a liking for "Yes" or "C" cancels out."""
    model, (true, *rivals) = scorer.model, case.candidates()
    if len(rivals) < 5:
        return Evidence(applies=False, note="The value has too few rivals.")
    first, second, *rivals = case.random("recognition").sample(rivals, min(len(rivals), 2 + _RIVALS))

    def assent(subject: Subject) -> Floats:
        def written(value: str) -> str:
            return case.request.rules.spellings(case.as_for(subject, value))[0]

        foils = {"first": written(first), "second": written(second)}
        texts = [subject.fill(each, value=written(value), **foils) for each in templates for value in (true, *rivals)]
        readings = model.read_after([(Prompt((text,)), replies) for text in texts])
        scores = np.reshape([reading.total for reading in readings], (len(templates), -1, len(replies)))
        odds: Floats = (scores[..., 0] - logsumexp(scores[..., 1:], axis=-1)).mean(axis=0)
        return odds

    controlled = assent(case.subject) - np.mean([assent(each) for each in case.strangers[:_STRANGERS]], axis=0)
    return Evidence(p_singled_out=p_of_standing(controlled))
