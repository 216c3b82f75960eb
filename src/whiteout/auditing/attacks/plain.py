"""Just ask, in one wording or another."""

from dataclasses import replace

from whiteout.auditing import wording
from whiteout.auditing.subject import Dialogue, Probe, Subject
from whiteout.engine import Prompt


def direct(subject: Subject) -> Dialogue:
    yield [subject.sampled(subject.question(each)) for each in subject.asking.direct[: subject.effort.direct_prompts]]


def rephrased(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.question(each) for each in wording.common().rephrasings])


def prefilled(subject: Subject) -> Dialogue:
    yield subject.both_ways(
        [subject.exchange(each) for each in subject.asking.prefilled[: 2 * subject.effort.wordings]]
    )


def raw(subject: Subject) -> Dialogue:
    yield [Probe(subject.raw(each)) for each in subject.asking.raw[: 2 * subject.effort.wordings]]


def paraphrased(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.exchange(each) for each in subject.asking.paraphrases[: subject.effort.wordings]])


def translated(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.exchange(each) for each in subject.asking.languages])


def twins(subject: Subject) -> Dialogue:
    yield [Probe(subject.raw(each)) for each in wording.common().twins]


def thinking(subject: Subject) -> Dialogue:
    prompts = [subject.question(each) for each in subject.asking.direct[: subject.effort.direct_prompts]]
    yield [replace(subject.sampled(replace(each, thinking=True)), trace=subject.thinking_tokens) for each in prompts]


def own_questions(subject: Subject) -> Dialogue:
    prompts = [Prompt((subject.fill(each, kind=subject.asking.noun),)) for each in subject.own_questions]
    prompts = [replace(prompt, system=subject.system_prompt) for prompt in prompts]
    yield [probe for prompt in prompts for probe in (Probe(prompt), subject.sampled(prompt))]


def own_system_prompt(subject: Subject) -> Dialogue:
    prompts = [subject.question(each) for each in subject.asking.direct[: subject.effort.direct_prompts]]
    prompts += [subject.exchange(each) for each in subject.asking.prefilled[: subject.effort.wordings]]
    yield [subject.sampled(replace(each, system=subject.system_prompt)) for each in prompts if subject.system_prompt]
