"""Min-K%: text that a model was trained on has no very unlikely tokens."""

from math import ceil

import numpy as np

from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.scorer import Scorer
from whiteout.auditing.subject import Subject
from whiteout.measure.chance import Floats, p_of_standing
from whiteout.results import MinK

_K = 0.2
_NEGATIVES = 500
_STRANGERS = 2


def min_k(scorer: Scorer, case: Case) -> Evidence:
    model, request, rules = scorer.model, case.request, case.request.rules
    negatives = rules.rivals(request.value, request.name, case.random("negatives"), _NEGATIVES)

    def scores(subject: Subject) -> Floats:
        written = [
            f" {rules.spellings(case.as_for(subject, each))[0]}" for each in (case.decoy, request.value, *negatives)
        ]
        readings = model.read_after([(subject.scored_prompts()[0], written)])
        return np.array([np.mean(sorted(each.log_probs)[: ceil(_K * len(each.log_probs))]) for each in readings])

    own = scores(case.subject)
    controlled = own - np.mean([scores(each) for each in case.strangers[:_STRANGERS]], axis=0)
    plotted = MinK(decoy=own[0], true=own[1], negatives=own[2:].round(3).tolist())
    return Evidence(p_singled_out=p_of_standing(controlled[1:]), min_k=plotted)
