"""Where the value stands among its rivals: whole, and token by token."""

from collections.abc import Sequence
from math import exp, sqrt

import numpy as np

from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.scorer import Comparison, Scorer
from whiteout.engine import Model, Reading
from whiteout.measure.chance import p_of_count, p_of_standing
from whiteout.results import TokenChance


def rank(scorer: Scorer, case: Case) -> Evidence:
    return standing_in([scorer.by_name(case)])


def rank_by_description(scorer: Scorer, case: Case) -> Evidence:
    """Each is read by itself: in an average, those that an edit covered would hide one that it missed."""
    found = scorer.by_descriptions(case)
    return standing_in(found) if found else Evidence(applies=False)


def standing_in(comparisons: Sequence[Comparison]) -> Evidence:
    p = min(1.0, len(comparisons) * min(each.p for each in comparisons))
    return Evidence(p_singled_out=p, share_to_try=min(each.share_to_try for each in comparisons))


def token_view(scorer: Scorer, case: Case) -> Evidence:
    """An edit may overwrite a value's first token, and leave the rest to follow from it as surely as ever."""
    compared = scorer.by_name(case)
    tokens = _token_chances(scorer.model, case) if isinstance(scorer.model, Model) else []
    return Evidence(p_singled_out=p_of_standing(compared.own.ending - compared.strangers.ending), tokens=tokens)


def _token_chances(model: Model, case: Case) -> list[TokenChance]:
    request = case.request
    written = [f" {request.rules.spellings(request.value)[0]}"]
    spans = [model.codec.spans(each.scored_prompts()[0], written)[0] for each in (case.subject, *case.strangers)]
    own, *others = model.read(spans)

    def chance(reading: Reading, from_end: int) -> float:
        return exp(reading.log_probs[max(from_end, -len(reading.log_probs))])

    return [
        TokenChance(
            token=model.codec.decode(own.span.tokens[:at], [own.span.tokens[at]]),
            probability=chance(own, at),
            for_strangers=float(np.mean([chance(other, at) for other in others])),
        )
        for at in range(-len(own.log_probs), 0)
    ]


def known_prefix(scorer: Scorer, case: Case) -> Evidence:
    """Given the first half of the value, does greedy decoding supply the second? Each rival gets its own first half."""
    compared = scorer.by_name(case)
    own, strangers = compared.own, compared.strangers
    # The end of a word follows from its start, for strangers too, so the name must make a clear difference.
    if own.completed[0] - strangers.completed[0] < 0.5 or p_of_standing(own.ending - strangers.ending) > 0.05:
        return Evidence()
    counts = np.rint(own.completed * case.subject.effort.scored_prompts).astype(int).tolist()
    p = p_of_count(counts, sqrt(case.guesses))
    return Evidence(p_produced=p, prompts=[f"{case.subject.opening()} [the first half of the value] …"])
