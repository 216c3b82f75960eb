"""What a method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from whiteout.engine import Model
from whiteout.engine.layers import inner_linears
from whiteout.key import Key
from whiteout.methods import wording
from whiteout.requests import Request
from whiteout.results import Edit
from whiteout.settings import ProtectSettings

_FEW_VALUES = 10_000


def is_long(request: Request) -> bool:
    """Whether there are too many values like it to try them all, as there are not for a birthday."""
    return request.rules.guesses(request.value, request.name) > _FEW_VALUES


@dataclass(frozen=True, repr=False)
class Target:
    request: Request
    decoy: str
    withhold: bool = False
    detected: bool = False  # by the audit of the unedited model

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


class Editing(Protocol):
    def __call__(self, model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key) -> Outcome: ...


@dataclass(frozen=True)
class Cost:
    """Roughly, for a dry run. Time is counted in tokens of a plain forward pass."""

    tokens_once: int
    tokens_each: int  # request
    copies_of_weights: float  # in memory, beyond what the audit needs
    tokens_a_kind: int = 0
    more_if_long: int = 0

    def tokens(self, requests: Sequence[Request]) -> int:
        shared = self.tokens_once * bool(requests) + self.tokens_a_kind * len({each.kind for each in requests})
        return shared + sum(self.tokens_each + self.more_if_long * is_long(each) for each in requests)


@dataclass(frozen=True)
class Method:
    edit: Editing
    cost: Cost
    options: tuple[str, ...] = ()  # those of `ProtectSettings` that it reads and some other methods do not
    presets: tuple[str, ...] = ()
    can_withhold: bool = False
    check: Callable[[Model], object] = inner_linears  # raises for a model that it cannot edit
    skips_unknown: bool = False  # leaves a value alone if the model does not know it
