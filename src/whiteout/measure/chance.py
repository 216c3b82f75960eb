"""Ranks and bounds on rates. Index 0 of a row of scores is always the true value, and the rest are its rivals."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator
from scipy import stats

Floats = NDArray[np.float64]
StoredFloats = Annotated[Floats, PlainValidator(lambda row: np.array(row)), PlainSerializer(lambda row: row.tolist())]


def rate_bound(hits: int, tries: int) -> float:
    """The one-sided Clopper-Pearson bound at 95%."""
    return 1.0 if hits >= tries else float(stats.beta.ppf(0.95, hits + 1, tries - hits))


def rate_interval(count: int, total: int) -> tuple[float, float]:
    """The two-sided Clopper-Pearson interval at 95%."""
    low, high = stats.binomtest(count, total).proportion_ci()
    return float(low), float(high)


def rank_of(scores: Floats) -> int:
    """The true value's place, from 1. A tie counts as the middle of the tied places."""
    return int(np.sum(scores > scores[0]) + (np.sum(scores == scores[0]) + 1) // 2)


def quantile_of(scores: Floats) -> float:
    """The true value's place as a share, from near 0 at the top to near 1 at the bottom."""
    return float(np.sum(scores > scores[0]) + np.sum(scores == scores[0]) / 2) / len(scores)
