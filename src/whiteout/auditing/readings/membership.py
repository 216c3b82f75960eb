"""Min-K%: text that a model was trained on has no very unlikely tokens."""

import numpy as np

from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.readings import Look
from whiteout.auditing.scorer import Scorer
from whiteout.measure.decision import LOOKS, standardised
from whiteout.results import MinK

_STRANGERS = 2


def min_k(scorer: Scorer, case: Case, count: int) -> Look:
    """It takes all the rivals at once, whatever the count, since the report plots them."""
    rules, values = case.request.rules, (case.decoy, *case.candidates(LOOKS[-1]))
    people = (case.subject, *case.strangers[:_STRANGERS])
    written = [tuple(f" {rules.spellings(case.as_for(person, each))[0]}" for each in values) for person in people]
    asked = [(person.scored_prompt(0), texts) for person, texts in zip(people, written, strict=True)]
    own, *strangers = (each.least for each in scorer.scores(asked))
    plotted = MinK(decoy=own[0], true=own[1], negatives=own[2:].round(3).tolist())
    return Look([standardised((own - np.mean(strangers, axis=0))[1:])], Evidence(min_k=plotted))
