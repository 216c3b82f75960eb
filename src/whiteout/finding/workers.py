"""Shares a corpus out among processes, in order, with only a few megabytes of it in flight."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

from whiteout import progress
from whiteout.corpora import Block, Broken
from whiteout.corpora.reading import BLOCK_SIZE

T = TypeVar("T")
OnBroken: TypeAlias = Callable[[Broken], None]
Job: TypeAlias = Callable[[list[Block], OnBroken], T]

_WORTH_A_POOL = 4  # batches; fewer are done before a second process has started
_MEGABYTE = 1_000_000
_COST_OF_A_FILE = 500  # in bytes of text, so that a batch of empty files has a limit too

_job: Job[Any] | None = None


def shared_out(job: Job[T], blocks: Iterable[Block], workers: int | None, on_broken: OnBroken) -> Iterator[T]:
    workers = workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    batches = _batches(blocks)
    opening = list(islice(batches, _WORTH_A_POOL if workers > 1 else 0))
    if len(opening) < _WORTH_A_POOL:
        yield from (job(batch, on_broken) for batch in chain(opening, batches))
        return
    # A forked process would inherit the locks that the progress bar's thread holds.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (job,))
    waiting: deque[Future[tuple[T, list[Broken]]]] = deque()
    try:
        for batch in chain(opening, batches):
            waiting.append(pool.submit(_run, batch))
            if len(waiting) > 2 * workers:
                yield _outcome(waiting.popleft(), on_broken)
        while waiting:
            yield _outcome(waiting.popleft(), on_broken)
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(blocks: Iterable[Block], stored: int, title: str) -> Iterator[Block]:
    steps = progress.track(range(stored // _MEGABYTE), f"{title}, in MB")
    read = shown = 0
    for block in blocks:
        read += block.stored
        shown += sum(1 for _ in islice(steps, max(read // _MEGABYTE + 1 - shown, 0)))
        yield block
    deque(steps, maxlen=0)


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        size += block.size + _COST_OF_A_FILE
        if size >= BLOCK_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _outcome(future: Future[tuple[T, list[Broken]]], on_broken: OnBroken) -> T:
    result, broken = future.result()
    for each in broken:
        on_broken(each)
    return result


def _start(job: Job[Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for ever, with the corpus in its memory."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: list[Block]) -> tuple[Any, list[Broken]]:
    assert _job is not None
    broken: list[Broken] = []
    return _job(batch, broken.append), broken
