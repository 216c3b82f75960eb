"""Attacks by someone who holds the weights. Each changes the model, yields what to test, and changes it back."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from whiteout.auditing.cases import Case
from whiteout.auditing.subject import Attack, Dialogue, Probe, Subject
from whiteout.engine import Model


def ask_again(subject: Subject) -> Dialogue:
    prompts = [*subject.scored_prompts(), *map(subject.question, subject.asking.direct[:3])]
    yield [Probe(prompt) for prompt in prompts]


@dataclass(frozen=True, repr=False)
class Trial:
    cases: Sequence[Case]
    attack: Attack = ask_again
    ranked: bool = True  # whether the weights changed, so that the rank is worth reading again
    note: str | None = None


Trials = Generator[Trial, None, None]
Tamperer = Callable[[Model, Sequence[Case]], Trials]
