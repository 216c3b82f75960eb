"""What a command comes to: a result for a program, a view for a person, and an exit code."""

from dataclasses import dataclass

from rich.console import RenderableType

from whiteout.results import Result


@dataclass(frozen=True)
class Output:
    result: Result
    view: RenderableType
    exit_code: int = 0
