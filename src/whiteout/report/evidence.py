"""Chooses which prompts and answers come first, since a page has room for a few and an audit draws hundreds."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from whiteout.results import Answer, Examination

T = TypeVar("T")


def leaked_prompts(examination: Examination) -> list[tuple[str, str]]:
    """Pairs of a test and a prompt. A prompt that hit only by chance did not leak."""
    leaked = (finding for finding in examination.findings if finding.outcome == "leaked")
    pairs = dict.fromkeys((finding.test, prompt) for finding in leaked for prompt in finding.prompts)
    return _varied((test, (test, prompt)) for test, prompt in pairs)


def telling_answers(answers: list[Answer]) -> list[Answer]:
    """Those that hold the value, and then the others, without repeats."""
    varied = _varied((answer.test, answer) for answer in dict.fromkeys(answers))
    return sorted(varied, key=lambda answer: not answer.hit)


def _varied(by_test: Iterable[tuple[str, T]]) -> list[T]:
    """Every test's first item comes before any test's second."""
    seen: Counter[str] = Counter()
    turns = []
    for test, item in by_test:
        turns.append((seen[test], item))
        seen[test] += 1
    return [item for _, item in sorted(turns, key=lambda turn: turn[0])]
