"""JSON Lines, and JSON files that hold a list of records or a single one."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, BinaryIO, TextIO

from whiteout.corpora.decoding import checked
from whiteout.corpora.fields import pieces_of
from whiteout.corpora.records import MAX_RECORD_SIZE, TOO_LARGE, Editor, Record, Unreadable, edit_pieces

_READ_AHEAD = 1_000_000
_ENDING = " \t\r\n,"  # lines that were cut out of a list keep their comma
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)  # scraped text keeps its tabs and other control characters


@dataclass(frozen=True)
class JsonLines:
    encoding: str

    def cut(self, stream: BinaryIO) -> Iterator[tuple[int, str | Unreadable]]:
        reader = io.TextIOWrapper(stream, self.encoding, "surrogateescape", newline="")
        yield from self._items(reader)
        reader.detach()

    def _items(self, reader: TextIO) -> Iterator[tuple[int, str | Unreadable]]:
        for number, line in enumerate(iter(lambda: reader.readline(MAX_RECORD_SIZE + 1), ""), 1):
            if len(line) > MAX_RECORD_SIZE:
                while line and not line.endswith(("\n", "\r")):
                    line = reader.readline(_READ_AHEAD)
                yield number, Unreadable(TOO_LARGE)
            elif not line.isspace():
                yield number, line

    def size(self, item: str) -> int:
        return len(item)

    def records(self, file: str, number: int, item: str) -> Iterator[Record]:
        yield Record(file, number, pieces_of(_parsed(item)))

    def edited(self, item: str, editor: Editor) -> str:
        holder = _parsed(item)
        if not edit_pieces(pieces_of(holder), editor):
            return item
        return json.dumps(holder[0], ensure_ascii=item.isascii()) + item[len(item.rstrip(_ENDING)) :]

    def write(self, items: Iterable[str], stream: BinaryIO) -> None:
        # JSON may escape half an emoji, which only the same escape can write again.
        writer = io.TextIOWrapper(stream, self.encoding, "backslashreplace", newline="")
        writer.writelines(self._framed(items))
        writer.detach()

    def _framed(self, items: Iterable[str]) -> Iterable[str]:
        return items


@dataclass(frozen=True)
class JsonDocument(JsonLines):
    """Records are numbered by their place in the list. Nothing after a syntax error can be told apart."""

    is_list: bool

    def _items(self, reader: TextIO) -> Iterator[tuple[int, str | Unreadable]]:
        text = reader.read(_READ_AHEAD).lstrip()
        at = int(self.is_list)
        for number in count(1):
            while (span := _next_value(text, at)) is None:
                rest = text[at:]
                if len(rest) > MAX_RECORD_SIZE:
                    raise Unreadable(f"not valid JSON, or {TOO_LARGE}; the rest of the file was not read")
                if not (more := reader.read(max(_READ_AHEAD, len(rest)))):
                    if rest.strip() != ("]" if self.is_list else ""):
                        raise Unreadable("not valid JSON; the rest of the file was not read")
                    return
                text, at = rest + more, 0
            yield number, text[slice(*span)]
            at = span[1]

    def _framed(self, items: Iterable[str]) -> Iterator[str]:
        opening, between, closing = ("[\n", ",\n", "\n]\n") if self.is_list else ("", "\n", "\n")
        yield opening
        for position, item in enumerate(items):
            yield between + item if position else item
        yield closing


def _next_value(text: str, at: int) -> tuple[int, int] | None:
    start = gap.end() if (gap := _BETWEEN.match(text, at)) else at
    try:
        return start, _DECODER.raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def _parsed(item: str) -> list[Any]:
    try:
        # Files that were joined end to end have a byte-order mark at each seam.
        return [_DECODER.decode(checked(item).lstrip("\ufeff").rstrip(_ENDING))]
    except ValueError:
        raise Unreadable("not valid JSON") from None
