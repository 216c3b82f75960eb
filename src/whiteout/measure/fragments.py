"""Text that begins to give a value away is no "other fact" about its owner, for the audit or for a method."""

import re

from whiteout.requests import Request


def holds_part_of(request: Request, text: str) -> bool:
    """Whether the text has any word of the value's identifying part, such as the month or the house number."""
    identifying = " ".join(request.rules.stems(request.value))
    return request.leaked_in(text) or bool((_words(identifying) - _words(request.name)) & _words(text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))
