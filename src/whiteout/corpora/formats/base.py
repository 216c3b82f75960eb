"""What every format can do. Cutting is cheap and done by one process; the rest is slow, and shared out among many."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Protocol

from whiteout.corpora.records import Editor, Record


class Format(Protocol):
    def cut(self, stream: BinaryIO) -> Iterator[tuple[int, Any]]:
        """Each unparsed item with its number, or an `Unreadable` in place of one that is plainly broken."""

    def size(self, item: Any) -> int:
        """About how many bytes the item takes."""

    def records(self, file: str, number: int, item: Any) -> Iterator[Record]:
        """Raises `Unreadable` if the item is broken."""

    def edited(self, item: Any, editor: Editor) -> Any:
        """The item with its edits made. Raises `Unreadable` if it is broken."""

    def write(self, items: Iterable[Any], stream: BinaryIO) -> None:
        """The reverse of `cut`."""
