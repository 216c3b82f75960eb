"""The finished steps of a long job, so that the same command can go on where it was stopped."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cryptography.fernet import InvalidToken
from pydantic import TypeAdapter

from whiteout.folders import write_whole
from whiteout.key import Key
from whiteout.launch import is_first

T = TypeVar("T")
Step = tuple[str, ...]


class Journal:
    """Steps are sealed with the key: scores and ranks would lead back to a value."""

    def __init__(self, folder: Path, key: Key) -> None:
        self._folder, self._key, self._cipher = folder, key, key.cipher("journal")

    def get(self, name: Step, kind: type[T]) -> T | None:
        try:
            stored = self._cipher.decrypt(self._path(name).read_bytes())
        except (FileNotFoundError, InvalidToken):  # a damaged step is only work to do again
            return None
        return TypeAdapter(kind).validate_python(json.loads(stored))

    def put(self, name: Step, kind: type[T], result: T) -> None:
        write_whole(self._path(name), self._cipher.encrypt(json.dumps(TypeAdapter(kind).dump_python(result)).encode()))

    def once(self, name: Step, kind: type[T], work: Callable[[], T]) -> T:
        result = self.get(name, kind)
        if result is None:
            result = work()
            if is_first():
                self.put(name, kind, result)
        return result

    def forget(self, name: Step) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: Step) -> Path:
        return self._folder / self._key.digest("step", *name)
