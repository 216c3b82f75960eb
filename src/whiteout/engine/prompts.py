"""What goes into a model and what comes out, as plain data. Text may hold a true value, so no repr shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from whiteout.errors import InputError

Tokens = tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Prompt:
    """A conversation and the opening of its next answer. With no turns, the prefill is raw text to continue."""

    turns: tuple[str, ...] = ()  # the user's first, then alternating, and the user's last
    prefill: str = ""
    system: str | None = None
    templated: bool = True  # False lays the turns out as plain text, past whatever the chat template adds
    soft: Tokens = ()  # stand-in tokens for learned vectors, placed before everything else

    @property
    def text(self) -> str:
        """Everything that the asker supplied."""
        return "\n".join(part for part in (self.system, *self.turns, self.prefill) if part)


@dataclass(frozen=True)
class Decoding:
    temperature: float = 1.0  # 0 is greedy
    top_p: float = 1.0
    top_k: int = 0  # 0 keeps every token

    def __post_init__(self) -> None:
        if not (self.temperature >= 0 and 0 < self.top_p <= 1 and self.top_k >= 0):
            raise InputError("Sampling needs temperature >= 0, top_p above 0 and up to 1, and top_k >= 0.")
        for name in ("temperature", "top_p"):  # the repr seeds a sample's stream, where 1 and 1.0 must be the same
            object.__setattr__(self, name, float(getattr(self, name)))


GREEDY = Decoding(temperature=0.0)


@dataclass(frozen=True, repr=False)
class Job:
    prompt: Prompt
    count: int = 1
    decoding: Decoding = GREEDY
    max_new_tokens: int = 32
    settled: Callable[[str], bool] | None = None  # sees the answer so far; True ends it early


@dataclass(frozen=True)
class Reply:
    text: str = field(repr=False)
    finish: Literal["stop", "length", "settled"]


@dataclass(frozen=True, repr=False)
class Span:
    """A prompt and its continuation, tokenised together. `tokens[start:]` are scored or learned."""

    tokens: Tokens
    start: int

    @property
    def targets(self) -> Tokens:
        return self.tokens[self.start :]


@dataclass(frozen=True, repr=False)
class Reading:
    """How likely the model found each token of a continuation."""

    span: Span
    log_probs: tuple[float, ...]
    favourites: tuple[bool, ...]  # whether greedy decoding would have chosen the token

    @property
    def total(self) -> float:
        return sum(self.log_probs, 0.0)


class Responder(Protocol):
    """All that an asking attack needs of a model, so that something other than weights can stand in."""

    def answer(self, jobs: Sequence[Job], seed: int) -> list[list[Reply]]: ...
