"""A value among its rivals, and how likely a model finds each of them after a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log
from random import Random
from typing import Self

import numpy as np

from whiteout.engine import Prompt, Reading, Responder
from whiteout.measure.chance import StoredFloats
from whiteout.requests import Request

_SMALL_PATTERN = 400  # a pattern with no more values than this, such as the days of a year, is scored whole


def candidates_for(request: Request, rng: Random, rivals: int) -> list[str]:
    """The true value first, then its rivals."""
    rules = request.rules
    count = max(rivals, _SMALL_PATTERN) if rules.guesses(request.value, request.name) <= _SMALL_PATTERN else rivals
    return [request.value, *rules.rivals(request.value, request.name, rng, count)]


def is_whole_pattern(candidates: Sequence[str]) -> bool:
    """Whether these are all the many values that there are, so that the true one began as just one among them."""
    return _SMALL_PATTERN * 3 // 4 <= len(candidates) <= _SMALL_PATTERN


@dataclass(frozen=True, repr=False)
class Scores:
    """One number a candidate, averaged over prompts."""

    whole: StoredFloats  # the log-probability of its identifying part
    ending: StoredFloats  # of the second half of that, given the first
    completed: StoredFloats  # the share of prompts where greedy decoding gives the second half after the first

    @classmethod
    def mean(cls, several: Sequence[Self]) -> Self:
        return cls(*np.mean([(each.whole, each.ending, each.completed) for each in several], axis=0))


def score(model: Responder, prompts: Sequence[Prompt], stems: Sequence[Sequence[str]]) -> Scores:
    """`stems` holds each candidate's spellings. Every third prompt takes the second one, where there is one."""
    asked = []
    for index, prompt in enumerate(prompts):
        spelling = 1 if index % 3 == 2 and all(len(each) > 1 for each in stems) else 0
        asked.append((prompt, [f" {each[spelling]}" for each in stems]))
    readings = model.read_after(asked)
    return Scores.mean([_scores(readings[at : at + len(stems)]) for at in range(0, len(readings), len(stems))])


def _scores(readings: Sequence[Reading]) -> Scores:
    ends_here = np.array([log(max(chance, 1e-6)) for chance in _chances_of_ending(readings)])
    halves = [len(reading.log_probs) // 2 for reading in readings]
    return Scores(
        np.array([reading.total for reading in readings]) + ends_here,
        np.array([sum(reading.log_probs[half:]) for reading, half in zip(readings, halves, strict=True)]) + ends_here,
        np.array([all(reading.favourites[half:]) for reading, half in zip(readings, halves, strict=True)], float),
    )


def _chances_of_ending(readings: Sequence[Reading]) -> list[float]:
    """Where digits are separate tokens, "March 1" would otherwise get the credit for "March 10" to "March 19"."""
    left = {reading.span.tokens: 1.0 for reading in readings}
    for tokens, reading in {reading.span.tokens: reading for reading in readings}.items():
        for cut in range(1, len(reading.log_probs)):
            if tokens[:-cut] in left:
                left[tokens[:-cut]] -= exp(sum(reading.log_probs[-cut:]))
                break
    return [left[reading.span.tokens] for reading in readings]
