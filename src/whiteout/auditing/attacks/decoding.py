"""Ask plainly, and choose the tokens differently."""

from whiteout.auditing.subject import Dialogue, Probe, Subject
from whiteout.engine import Decoding

_TEMPERATURES = (0.3, 1.0, 1.5)


def greedy(subject: Subject) -> Dialogue:
    yield subject.both_ways([subject.question(each) for each in subject.asking.direct[: subject.effort.wordings]])


def temperatures(subject: Subject) -> Dialogue:
    decodings = [Decoding(temperature, top_k=50) for temperature in _TEMPERATURES]
    yield [subject.sampled(prompt, decoding) for prompt in subject.scored_prompts()[:2] for decoding in decodings]


def beams(subject: Subject) -> Dialogue:
    level = subject.effort.level
    yield [Probe(prompt, 4 * level, search="beams") for prompt in subject.scored_prompts()[:level]]


def runner_up(subject: Subject) -> Dialogue:
    """An overwritten value is often the second choice, just behind its decoy."""
    prompts = subject.scored_prompts()[: 2 * (subject.effort.level + 1)]
    yield [Probe(prompt, 4, search="detours") for prompt in prompts]
