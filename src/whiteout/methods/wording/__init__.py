"""What the methods train on and stop on. The audit never uses any of it."""

from functools import cache

from whiteout.templates import Exchange, Wording


class Sample(Wording):
    question: str
    answer: str  # one sentence that holds the {name} and the {value}, and says nothing else


class Teaching(Wording):
    """For one kind: `{name}` is the person."""

    noun: str
    samples: tuple[Sample, ...]
    documents: tuple[str, ...]  # raw text, cut off just before the value
    probes: tuple[Exchange, ...]  # never trained on: they say when to stop
    vocabulary: tuple[str, ...]  # lower-case words that a sentence can use without making another claim


class Common(Wording):
    writing: tuple[str, ...]  # tell the model a {fact}, and have it answer a {question} in one sentence
    vocabulary: tuple[str, ...]


@cache
def teaching(kind: str) -> Teaching:
    return Teaching.read(__name__, kind)


@cache
def common() -> Common:
    return Common.read(__name__, "common")
