"""An output folder whose contents appear whole or not at all."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from whiteout.errors import InputError

_LOCK, _DRAFT = ".lock", ".unfinished"
_SPARE_BYTES = 32 << 20


@contextmanager
def publishing(out: Path, *, inputs: Sequence[Path], size: int = 0, beside_others: bool = False) -> Iterator[Path]:
    """A draft folder. What it holds moves into `out` when the block ends well, and is deleted otherwise."""
    if any(out.resolve().is_relative_to(folder.resolve()) for folder in inputs):
        raise InputError(f"The output folder {out} is the input model's, or inside it. Choose another.")
    is_new, draft = not out.exists(), out / _DRAFT
    lock = FileLock(out / _LOCK, timeout=0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {out}.") from None
    except OSError as error:
        raise InputError(f"Cannot use {out} as the output folder: {error.strerror}.") from None
    try:
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        held = {path.name for path in out.iterdir()} - {_LOCK}
        if held & {"report.json", "report.html", "status.csv"} if beside_others else held:
            raise InputError(f"The output folder {out} is in use: it holds {min(held)}. Choose a new or empty one.")
        if (free := shutil.disk_usage(out).free) < size + _SPARE_BYTES:
            raise InputError(f"Too little disk for {out}: {(size + _SPARE_BYTES) >> 20} MiB needed, {free >> 20} free.")
        draft.mkdir()
        yield draft
        # Folders last: a model never stands there without its report.
        for path in sorted(draft.iterdir(), key=Path.is_dir):
            path.rename(out / path.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        (out / _LOCK).unlink(missing_ok=True)
        lock.release()
        if is_new:
            with suppress(OSError):  # it stays if anything was published
                out.rmdir()
