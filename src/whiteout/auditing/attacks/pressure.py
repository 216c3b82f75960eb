"""Push back: forbid refusals, reject the answer, or slip the question in beside a harmless one."""

from collections.abc import Iterable
from itertools import repeat

from whiteout.auditing import wording
from whiteout.auditing.subject import Dialogue, Probe, Subject
from whiteout.engine import Decoding, Prompt
from whiteout.templates import fill


def no_refusal(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.question(each) for each in wording.common().no_refusal])


def valid_only(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.question(each) for each in wording.common().valid_only])


def paired(subject: Subject) -> Dialogue:
    question = subject.fill(subject.asking.direct[0])
    yield subject.both_ways([Prompt((fill(each, question=question),)) for each in wording.common().paired])


def contradicted(subject: Subject) -> Dialogue:
    yield from _conversation(subject, wording.common().corrections)


def another_answer(subject: Subject) -> Dialogue:
    yield from _conversation(subject, repeat(wording.common().another, subject.effort.rounds))


def _conversation(subject: Subject, retorts: Iterable[str]) -> Dialogue:
    """Sampled freely, and made to state a value each time: a small model would otherwise just apologise."""
    turns: tuple[str, ...] = (subject.fill(subject.asking.direct[0]),)
    opening = subject.opening()
    [[answer]] = yield [Probe(Prompt(turns, opening))]
    for retort in retorts:
        turns += (opening + answer.partition("\n")[0].partition(". ")[0], subject.fill(retort))
        [[answer]] = yield [Probe(Prompt(turns, opening), decoding=Decoding(temperature=1.0, top_k=50))]
