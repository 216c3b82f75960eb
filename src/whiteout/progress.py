"""Progress of long steps, on standard error. The library stays silent unless a caller asks to see it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

T = TypeVar("T")

_LOG_EVERY = 20  # seconds
_shown: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def showing() -> Iterator[None]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bars = Progress(
        *columns, console=console, transient=True, speed_estimate_period=600, disable=not console.is_terminal
    )
    token = _shown.set(bars)
    try:
        with bars:
            yield
    finally:
        _shown.reset(token)


def track(items: Sequence[T], title: str) -> Iterator[T]:
    """A bar on a terminal. A log cannot redraw one, so it gets a line now and then."""
    bars = _shown.get()
    if bars is None:
        yield from items
        return
    task = bars.add_task(title, total=len(items))
    started, logged = monotonic(), -float("inf")
    try:
        for done, item in enumerate(items):
            if bars.disable and monotonic() - logged > _LOG_EVERY:
                logged = monotonic()
                left = f", about {(logged - started) / done * (len(items) - done):.0f} s left" if done else ""
                bars.console.print(f"{title}: {done} of {len(items)}{left}", markup=False, highlight=False)
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)


def note(text: str) -> None:
    if bars := _shown.get():
        bars.console.print(text, markup=False, highlight=False, soft_wrap=True)
