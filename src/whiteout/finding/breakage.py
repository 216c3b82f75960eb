"""Counts what could not be read, and names the first few without giving a value away."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from whiteout.corpora import Broken
from whiteout.finding.folding import squeezed
from whiteout.finding.outcome import Skipped
from whiteout.kinds import KINDS
from whiteout.results import MASK

_LISTED = 20
_PHONE_ENDING = 7


@dataclass
class Breakage:
    count: int = 0
    _first: list[Broken] = field(default_factory=list, repr=False)

    def __call__(self, broken: Broken) -> None:
        self.count += 1
        if len(self._first) < _LISTED:
            self._first.append(broken)

    def listed(self, values: Iterable[tuple[str, str]]) -> list[Skipped]:
        """Mailboxes and scans are often named after a value, so such parts of a path are masked."""
        signs = {sign for kind, value in values for sign in _signs(kind, value)} if self._first else set()

        def masked(part: re.Match[str]) -> str:
            bare = squeezed(part[0])
            return MASK if "@" in part[0] or any(sign in bare for sign in signs) else part[0]

        return [Skipped(place=re.sub(r"[^/:]+", masked, place), cause=cause) for place, cause in self._first]


def _signs(kind: str, value: str) -> list[bytes]:
    if kind == "phone":
        return [squeezed(value)[-_PHONE_ENDING:]]
    rules = KINDS[kind]
    return [squeezed(form) for form in (rules.stems if kind == "address" else rules.spellings)(value)]
