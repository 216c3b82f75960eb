"""Which files of a folder are the corpus."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from whiteout.corpora.records import Broken

_CLUTTER = frozenset({".git", ".gitattributes", ".gitignore", ".cache", ".DS_Store", "Thumbs.db", "desktop.ini"})
_MAIL_SERVERS = ("dovecot", "courier", "maildirfolder", "maildirsize", "subscriptions", ".uidvalidity")
_DATASET_FILES = frozenset({"dataset_info.json", "dataset_infos.json", "dataset_dict.json"})


class File(NamedTuple):
    path: Path
    name: str  # relative to the corpus
    size: int
    is_data: bool = True  # what only describes a dataset is copied with it, but is no training text


def files_in(path: Path, name: str = "") -> Iterator[File | Broken]:
    """In the order of their names, so that every run reports the same places."""
    try:
        if path.is_file():
            yield File(path, name or path.name, path.stat().st_size)
            return
        if not path.is_dir() or (name and path.is_symlink() and path.resolve() in _above(path)):
            yield Broken(name or path.name, "not a file, or a link that leads nowhere or in a circle")
            return
        entries = sorted(entry.name for entry in os.scandir(path))
    except OSError as error:
        yield Broken(name or path.name, f"cannot be read: {error.strerror}")
        return
    is_maildir = "cur" in entries and "new" in entries
    descriptions = _descriptions(path, entries)
    for entry in entries:
        if entry in _CLUTTER or entry.startswith("._") or (is_maildir and entry.startswith(_MAIL_SERVERS)):
            continue
        for found in files_in(path / entry, f"{name}/{entry}" if name else entry):
            yield found._replace(is_data=False) if entry in descriptions and isinstance(found, File) else found


def _above(path: Path) -> set[Path]:
    return {folder for parent in path.absolute().parents for folder in (parent.resolve(), *parent.resolve().parents)}


def _descriptions(folder: Path, entries: list[str]) -> frozenset[str]:
    if not _DATASET_FILES.isdisjoint(entries):
        return _DATASET_FILES | {"state.json", "README.md"}
    has_card = "README.md" in entries and any(any(folder.glob(f"{below}*.parquet")) for below in ("", "*/", "*/*/"))
    return frozenset({"README.md"} if has_card else ())
