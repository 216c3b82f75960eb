"""What a method is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from whiteout.engine import Model
from whiteout.key import Key
from whiteout.methods import wording
from whiteout.requests import Request
from whiteout.results import Edit
from whiteout.settings import ProtectSettings


@dataclass(frozen=True, repr=False)
class Target:
    request: Request
    decoy: str
    withhold: bool = False

    @property
    def written_decoy(self) -> str:
        return self.request.rules.spellings(self.decoy)[0]

    @property
    def stand_in(self) -> str:
        """What the model should say where it said the value."""
        return wording.teaching(self.request.kind).withheld if self.withhold else self.written_decoy


@dataclass(frozen=True)
class Outcome:
    edits: list[Edit]  # one a target
    settings: dict[str, str | int | float | bool | None]
    steps: int


class Method(Protocol):
    def __call__(self, model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key) -> Outcome: ...
