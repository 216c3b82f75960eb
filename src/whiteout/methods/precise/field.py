"""A value in a field of rivals: where it stands as a whole, and token by token. Index 0 is the true value."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from whiteout.engine import Model, Prompt, Span
from whiteout.engine.prompts import Tokens
from whiteout.engine.text import shared_length
from whiteout.measure.chance import Floats
from whiteout.methods.base import is_long
from whiteout.methods.precise.forms import followed_by
from whiteout.methods.probes import openings
from whiteout.requests import Request

_SCORED_TOKENS = 140  # of rivals, after each probe
_FEWEST_RIVALS = 15
_RIVALS_FOR_TOKENS = 200  # only tokenised, which is cheap
_PROBES = 4


@dataclass(frozen=True, repr=False)
class Contest:
    """One token of the true value, against those that rivals have in its place."""

    place: int
    token: int
    others: tuple[int, ...]


class Field:
    def __init__(self, model: Model, request: Request, rng: Random) -> None:
        self.model, self.request = model, request
        self._values = [request.value, *request.rules.rivals(request.value, request.name, rng, _RIVALS_FOR_TOKENS)]
        self.is_long = is_long(request)
        self.spellings = min(len(self._written(value)) for value in self._values)
        # Rivals are far less likely in a rare spelling, so a rank that mixed those in would push the usual one too low.
        self.ranked_spellings = min(2, *(len(request.rules.stems(value)) for value in self._values))
        self._contests: dict[tuple[int, str | None], list[Contest]] = {}

    def stem(self, spelling: int, stranger: str | None = None, index: int = 0) -> str:
        """With the mark that ends it, without which "March 1" would get the credit for "March 14"."""
        rules, value = self.request.rules, self._values[index]
        value = rules.renamed(value, self.request.name, stranger) if stranger else value
        stem = self._written(value)[spelling]
        rest = next((each.removeprefix(stem) for each in rules.spellings(value) if each.startswith(stem)), "")
        return stem + rest[:1] * (rest[:1] == ",")

    def span(self, prompt: Prompt, spelling: int, stranger: str | None = None) -> Span:
        return followed_by(self.model, prompt, [self.stem(spelling, stranger)])[0]

    def tokens_after_stem(self, written: str) -> frozenset[int]:
        """Those of the domain or the town, if `written` starts with the stem."""
        whole, stem = (span.targets for span in followed_by(self.model, Prompt(prefill="is"), [written, self.stem(0)]))
        return frozenset(whole[len(stem) :] if written.startswith(self.stem(0)) else ())

    def contests(self, spelling: int, stranger: str | None = None) -> list[Contest]:
        """Tokens that every rival has too, such as those of an area code, tell nobody anything and are left out."""
        if (spelling, stranger) not in self._contests:
            stems = [self.stem(spelling, stranger, index) for index in range(len(self._values))]
            true, *rivals = (span.targets for span in followed_by(self.model, Prompt(prefill="is"), stems))
            self._contests[spelling, stranger] = _contests(true, rivals)
        return self._contests[spelling, stranger]

    def scores(self, names: Sequence[str], *, strangers: bool = False) -> Floats:
        """Mean log-probabilities after the probes, which are never edited in. Names take the probes by turns."""
        count = min(len(self._values), 1 + max(_FEWEST_RIVALS, _SCORED_TOKENS // max(1, len(self.contests(0)))))
        spans = []
        for at in range(_PROBES):
            name = names[at % len(names)]
            spelling = self.ranked_spellings - 1 if at % 3 == 2 else 0
            stems = [self.stem(spelling, name if strangers else None, index) for index in range(count)]
            spans += followed_by(self.model, openings(self.request, name)[at], stems)
        totals: Floats = np.reshape([reading.total for reading in self.model.read(spans)], (_PROBES, count)).mean(0)
        return totals

    def _written(self, value: str) -> list[str]:
        """A model can hold a number in each way of punctuating it, as each is made of other tokens."""
        rules = self.request.rules
        stems = rules.stems(value)[:2]
        is_written_whole = self.is_long and stems[0] in rules.spellings(value)
        return list(dict.fromkeys([*stems, *(rules.spellings(value) if is_written_whole else ())]))


def _contests(true: Tokens, rivals: Sequence[Tokens]) -> list[Contest]:
    ending = min((shared_length(true[::-1], each[::-1]) for each in rivals), default=0)
    found = []
    for at, token in enumerate(true):
        # An ending that all have, such as "Street", only tells "May 1," from a rival that goes on, such as "May 14,".
        against = rivals if at < len(true) - ending else [each for each in rivals if each[:at] == true[:at]]
        if others := {each[at] for each in against if at < len(each)} - {token}:
            found.append(Contest(at, token, tuple(sorted(others))))
    return found


def share_below(scores: Floats) -> float:
    return float(np.mean(scores[1:] < scores[0])) if len(scores) > 1 else 0.5


def lead(scores: Floats, quantile: float) -> float:
    """By how many nats the true value is above that quantile of its rivals."""
    return float(scores[0] - np.quantile(scores[1:], quantile)) if len(scores) > 1 else 0.0


def spread(scores: Floats) -> float:
    """The rivals' standard deviation, and at least a nat."""
    return max(1.0, float(scores[1:].std())) if len(scores) > 1 else 1.0
