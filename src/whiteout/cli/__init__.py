"""Arguments in, rendering out; no logic. Torch is imported only once a command has valid input that needs it."""

import sys
from collections.abc import Sequence

from whiteout.cli.endings import Stopped, crashed, say, stopping_on_signals

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    try:
        with stopping_on_signals():
            # Imported here, so that Ctrl-C during start-up is as quiet as at any other time.
            from whiteout.cli.app import run

            return run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt as interrupt:
        say("Stopped.")
        return interrupt.exit_code if isinstance(interrupt, Stopped) else 130
    except Exception as error:
        say(crashed(error))
        return 1
