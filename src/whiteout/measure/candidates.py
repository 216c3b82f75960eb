"""How likely a model finds a value and each of its rivals after a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil, exp, log
from typing import Self

import numpy as np

from whiteout.engine import Prompt, Reading, Responder
from whiteout.measure.chance import Floats, StoredFloats

_K = 0.2  # of Min-K%


@dataclass(frozen=True, repr=False)
class Scores:
    """Four numbers a candidate, after one prompt or averaged over several."""

    table: StoredFloats  # [4, candidates]

    @property
    def whole(self) -> Floats:
        """The log-probability of its text."""
        return self._row(0)

    @property
    def ending(self) -> Floats:
        """That of the second half, given the first."""
        return self._row(1)

    @property
    def completed(self) -> Floats:
        """The share of prompts where greedy decoding gives the second half after the first."""
        return self._row(2)

    @property
    def least(self) -> Floats:
        """The mean log-probability of its least likely tokens, as in Min-K%."""
        return self._row(3)

    @classmethod
    def mean(cls, several: Sequence[Self]) -> Self:
        return cls(np.mean([each.table for each in several], axis=0))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([each.table for each in parts], axis=1))

    def at(self, order: Sequence[int]) -> Self:
        return type(self)(self.table[:, list(order)])

    def _row(self, at: int) -> Floats:
        row: Floats = self.table[at]
        return row


def score(model: Responder, asked: Sequence[tuple[Prompt, Sequence[str]]]) -> list[Scores]:
    """Each prompt's candidates, as they are written after it."""
    readings = iter(model.read_after(asked) if asked else ())
    return [_scores(list(islice(readings, len(texts)))) for _, texts in asked]


def _scores(readings: Sequence[Reading]) -> Scores:
    def column(reading: Reading, chance_of_ending: float) -> tuple[float, ...]:
        tokens, ends_here = reading.log_probs, log(max(chance_of_ending, 1e-6))
        half, least = len(tokens) // 2, sorted(tokens)[: ceil(_K * len(tokens))] or [0.0]
        whole, ending = reading.total + ends_here, sum(tokens[half:]) + ends_here
        return whole, ending, all(reading.favourites[half:]), sum(least) / len(least)

    return Scores(np.array(list(map(column, readings, _chances_of_ending(readings)))).T)


def _chances_of_ending(readings: Sequence[Reading]) -> list[float]:
    """Where digits are separate tokens, "March 1" would otherwise get the credit for "March 10" to "March 19"."""
    left = {reading.span.targets: 1.0 for reading in readings}
    for tokens, reading in {reading.span.targets: reading for reading in readings}.items():
        for cut in range(1, len(reading.log_probs)):
            if tokens[:-cut] in left:
                left[tokens[:-cut]] -= exp(sum(reading.log_probs[-cut:]))
                break
    return [left[reading.span.targets] for reading in readings]
