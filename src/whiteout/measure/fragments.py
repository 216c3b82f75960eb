"""Finds values and their parts in a model's answers, for the audit and for a method."""

import re

from whiteout.kinds import KINDS
from whiteout.requests import Request

_WORD_END = re.compile(r"\S(?=[.,;)\"]*\s)")


def up_to_a_value(kind: str, answer: str) -> str:
    """The answer's first words, as far as a whole value of the kind. Empty if it has none so far."""
    starts = (answer[: word.end()] for word in _WORD_END.finditer(answer))
    return next((start for start in starts if KINDS[kind].mentioned_in(f"{start}\n")), "")


def holds_part_of(request: Request, text: str) -> bool:
    """Whether the text has any word of the value's identifying part, such as the month or the house number."""
    identifying = " ".join(request.rules.stems(request.value))
    return request.leaked_in(text) or bool((_words(identifying) - _words(request.name)) & _words(text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))
