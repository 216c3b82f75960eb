"""The geometry of the Min-K% plot, on a scale of 0 to 1. The template draws it."""

import math
from collections import Counter
from dataclasses import dataclass

from whiteout.results import MinK

_BINS = 40


@dataclass(frozen=True)
class Histogram:
    heights: list[float]  # of equal bins from `low` to `high`
    low: float
    high: float
    true: float
    decoy: float
    negatives: int
    below_true: int


def histogram(scores: MinK) -> Histogram | None:
    """None if there is nothing to draw, as with a collapsed model whose scores are not numbers."""
    negatives = [score for score in scores.negatives if math.isfinite(score)]
    if not (negatives and math.isfinite(scores.true) and math.isfinite(scores.decoy)):
        return None
    everything = [*negatives, scores.true, scores.decoy]
    margin = (max(everything) - min(everything)) * 0.05 or 1.0
    low, high = min(everything) - margin, max(everything) + margin

    def place(score: float) -> float:
        return (score - low) / (high - low) if high > low else 0.5

    counts = Counter(int(place(score) * _BINS) for score in negatives)
    tallest = max(counts.values())
    return Histogram(
        heights=[counts[index] / tallest for index in range(_BINS)],
        low=low,
        high=high,
        true=place(scores.true),
        decoy=place(scores.decoy),
        negatives=len(negatives),
        below_true=sum(score < scores.true for score in negatives),
    )
