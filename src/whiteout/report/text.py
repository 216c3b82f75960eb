"""Makes untrusted text visible and inert. Escaping for one format, such as HTML, is left to that format."""

import re

# Controls, line separators, overrides of the writing direction, and halves of a pair, which UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """The text with each such character spelt out as Python would, except for those in `keep`."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
