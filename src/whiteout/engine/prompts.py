"""What goes into a model and what comes out, as plain data. Text may hold a true value, so no repr shows it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from whiteout.errors import InputError

Tokens = tuple[int, ...]
# mid-thought: the tokens ran out inside a reasoning trace. failed: a server gave an error, or filtered its reply.
Finish = Literal["stop", "length", "settled", "mid-thought", "failed"]
Ability = Literal["raw text", "prefill", "second choices", "scores", "weights", "true values"]


@dataclass(frozen=True, repr=False)
class Prompt:
    """A conversation and the opening of its next answer. With no turns, the prefill is raw text to continue."""

    turns: tuple[str, ...] = ()  # the user's first, then alternating, and the user's last
    prefill: str = ""
    system: str | None = None
    templated: bool = True  # False lays the turns out as plain text, past whatever the chat template adds
    soft: Tokens = ()  # stand-in tokens for learned vectors, placed before everything else
    thinking: bool = False  # True lets a reasoning model think first, and puts any prefill inside its trace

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
    finish: Finish
    trace: str = field(default="", repr=False)

    @property
    def whole(self) -> str:
        """All that the asker gets to see."""
        return f"{self.trace}\n{self.text}" if self.trace else self.text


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
    """All that the audit needs of a model, so that an endpoint can stand in for weights."""

    @property
    def abilities(self) -> frozenset[Ability]: ...

    @property
    def reasons(self) -> bool:
        """Whether it can think before it answers."""

    def answer(self, jobs: Sequence[Job], seed: int) -> list[list[Reply]]: ...

    def detours(self, prompts: Sequence[Prompt], forks: int, max_new_tokens: int) -> list[list[str]]:
        """`forks` greedy answers to each prompt, each with the second-best token at one of its first steps."""

    def read_after(self, asked: Sequence[tuple[Prompt, Sequence[str]]]) -> list[Reading]:
        """Each prompt's continuations, in order."""

    def remembering(self) -> AbstractContextManager[object]: ...
