"""Writes blocks back as files of the same format and compression."""

from collections.abc import Callable, Iterable
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

from xopen import xopen

from whiteout.corpora.reading import Block

_COMPRESSIONS: dict[str, Literal["zst"]] = {".zstd": "zst"}  # xopen knows the other suffixes


def write_blocks(blocks: Iterable[Block], folder: Path, renamed: Callable[[str], str]) -> int:
    """Returns the number of files. `renamed` may change their paths, which often hold a mailbox's address."""
    written = 0
    for file, group in groupby(blocks, key=lambda block: block.file):
        first = next(group)
        path = wanted = folder / renamed(file.name)
        while path.exists():
            path = wanted.with_name(f"_{path.name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.name in ("cur", "new") and file.path.parent.with_name("cur").is_dir():
            # Mail programs refuse a maildir that lacks one of its folders, even an empty one.
            for name in ("cur", "new", "tmp"):
                path.parent.with_name(name).mkdir(exist_ok=True)
        with xopen(path, "wb", threads=0, format=_COMPRESSIONS.get(path.suffix)) as stream:
            first.format.write((item for block in chain([first], group) for _, item in block.items), stream)
        written += 1
    return written
