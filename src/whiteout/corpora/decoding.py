"""Bytes to text."""

import charset_normalizer

from whiteout.corpora.records import Unreadable

UNICODE = ["utf_8", "utf_16"]
ANY = [*UNICODE, "cp1252"]


def encoding_of(opening: bytes, among: list[str] = ANY) -> str:
    """The codec for a stream that opens so. Where none fits it is UTF-8, and the bad bytes are met record by record."""
    # An even cut at a blank splits no character in any of these encodings.
    cut = max(opening.rfind(b" "), opening.rfind(b"\n"), 0)
    sample = opening[: cut + cut % 2] or opening
    best = charset_normalizer.from_bytes(sample, cp_isolation=among, preemptive_behaviour=False).best()
    if best is None:
        return "utf_8"
    return "utf_8_sig" if best.bom and best.encoding == "utf_8" else best.encoding


def checked(text: str) -> str:
    """Streams keep a bad byte as a lone surrogate, so that it breaks its own record and not the rest of the file."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise Unreadable("not in the file's encoding") from None
    return text
