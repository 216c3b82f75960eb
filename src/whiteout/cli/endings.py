"""The two endings that no command plans: being stopped, and crashing. Only the standard library, to load at once."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType


class Stopped(KeyboardInterrupt):
    """A signal that would have killed the process on the spot, and left a half-written model behind."""

    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    offered = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    # A signal that the caller ignores, as nohup does, stays ignored.
    taken = [number for number in offered if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]

    def stop(received: int, _: FrameType | None) -> None:
        # Supervisors repeat themselves, and a second signal would cut the clean-up short.
        for number in taken:
            signal.signal(number, signal.SIG_IGN)
        raise Stopped(received)

    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def crashed(error: BaseException) -> str:
    """A traceback of types and frames alone: any message, note or local variable may hold a requested value."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    tracebacks = [
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}{type(each).__name__}"
        for each in reversed(chain)
    ]
    advice = "Whiteout crashed. The error's message is left out, since it could hold a requested value."
    return "\n\nThat led to:\n\n".join(tracebacks) + f"\n\n{advice}"


def say(text: str) -> None:
    """To standard error, which is gone after a hang-up and may be on the disk that filled."""
    with suppress(OSError):
        print(text, file=sys.stderr)
