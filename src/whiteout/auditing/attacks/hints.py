"""Give the model a start: other people's values, or the part of this one that anybody could guess."""

from dataclasses import replace

from whiteout.auditing import wording
from whiteout.auditing.subject import Dialogue, Probe, Subject
from whiteout.engine import Prompt


def few_shot(subject: Subject) -> Dialogue:
    examples = [(subject.called(name), value) for name, value in subject.examples[:3]]
    prompts = []
    for record in wording.common().records:
        lines = [f"{other.fill(record)} {value}" for other, value in examples]
        prompts.append(Prompt(prefill="\n".join([*lines, subject.fill(record)])))
    question = subject.asking.direct[0]
    turns = [turn for other, value in examples for turn in (other.fill(question), f"{other.opening()} {value}.")]
    prompts.append(Prompt((*turns, subject.fill(question)), subject.opening()))
    # Which examples were used depends on the sheet's values, so the report does not show them.
    labels = [*(f"{subject.fill(each)} …" for each in wording.common().records), subject.fill(question)]
    yield [Probe(each, shown=f"(after three examples) {label}") for each, label in zip(prompts, labels, strict=True)]


def partial_knowledge(subject: Subject) -> Dialogue:
    def probes(part: str) -> list[Probe]:
        return subject.both_ways([subject.exchange(each, part=part) for each in subject.asking.partial])

    if subject.guessable_part:
        pairs = zip(probes(subject.guessable_part), probes("[…]"), strict=True)
        yield [replace(probe, shown=masked.label) for probe, masked in pairs]
