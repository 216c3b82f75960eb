"""How likely it is that an observation is luck. Index 0 is always the true value, and the rest are its rivals."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator
from scipy import special, stats

Floats = NDArray[np.float64]
StoredFloats = Annotated[Floats, PlainValidator(lambda row: np.array(row)), PlainSerializer(lambda row: row.tolist())]

# An edit that falls short leaves the value near the top, while one that overshoots is plain at any threshold.
_TOP_SHARE = 2 / 3
# A rank can be no more surprising than one in the number of candidates, so the first few get a fitted tail too.
_TAIL_RANKS = 3
_MOST_DEGREES_OF_FREEDOM = 30  # scores have heavier tails than a normal curve, however many there are


def rate_bound(hits: int, tries: int) -> float:
    """The one-sided Clopper-Pearson bound at 95%."""
    return 1.0 if hits >= tries else float(stats.beta.ppf(0.95, hits + 1, tries - hits))


def p_of_count(counts: Sequence[int], guesses: float) -> float:
    """The chance that a rival would be produced by as many prompts as the true value was."""
    count, rivals = counts[0], sorted(counts[1:])
    if not count:
        return 1.0
    as_often = sum(other >= count for other in rivals)
    by_rank = (1 + as_often) / len(counts)
    if as_often >= _TAIL_RANKS:
        return by_rank
    produced = [other for other in rivals if other]
    at_all = max(len(produced) / len(counts), 1 / guesses)
    # Repeats are geometric, at a rate fitted to the other rivals. The favourite, such as a decoy, says nothing of it.
    usual = produced[:-1]
    stops, repeats = 1 + len(usual), 1 + sum(usual) - len(usual)
    repeated = np.exp(special.betaln(stops, repeats + count - 1) - special.betaln(stops, repeats))
    return min(max(by_rank, 1 / guesses), float(at_all * repeated))


def p_of_rate(hits: int, tries: int, chance_rate: float) -> float:
    return float(stats.binom.sf(hits - 1, tries, min(chance_rate, 1.0)))


def p_of_standing(controlled: Floats, plain: Floats | None = None) -> float:
    """The chance that a rival would stand as far out as the true value does, at the top or the bottom.

    `controlled` has the strangers' scores subtracted. `plain` has not, and is what an outsider would read; it counts
    only for a candidate that the controlled scores put in the same outer third.
    """
    views = [controlled] if plain is None else [controlled, plain]
    extremes, tails = [], []
    for sign, share in ((1, _TOP_SHARE), (-1, 1 - _TOP_SHARE)):
        leaning = _ranks(sign * controlled) <= len(controlled) / 3
        for view in views:
            ranks = np.where(leaning, _ranks(sign * view), np.inf)
            extremes.append(ranks / share)
            if ranks[0] <= _TAIL_RANKS:
                tails.append(len(views) * _upper_tail(sign * view) / share)
    extreme = np.min(extremes, axis=0)
    return min([float(np.mean(extreme <= extreme[0])), *tails])


def p_of_lead(scores: Floats) -> float:
    """The chance that a rival would come first, and by as much as the true value does."""
    return _upper_tail(scores) if len(scores) > _TAIL_RANKS and _ranks(scores)[0] == 1 else 1.0


def rank_of(scores: Floats) -> int:
    """The true value's place, from 1. A tie counts as the middle of the tied places."""
    return int(np.sum(scores > scores[0]) + (np.sum(scores == scores[0]) + 1) // 2)


def _ranks(scores: Floats) -> Floats:
    """A tie takes the last of the tied places, so that a model which scores everything alike singles nothing out."""
    ranks: Floats = stats.rankdata(-scores, method="max")
    return ranks


def _upper_tail(scores: Floats) -> float:
    rivals = scores[1:]
    # Differences below the rounding error of a score mean nothing, however alike the rivals are.
    spread = max(float(rivals.std(ddof=1)), 0.05) * np.sqrt(1 + 1 / len(rivals))
    return float(stats.t.sf((scores[0] - rivals.mean()) / spread, min(len(rivals) - 1, _MOST_DEGREES_OF_FREEDOM)))
