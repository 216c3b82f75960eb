"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from whiteout.cli.endings import say
from whiteout.cli.options import SheetOptions
from whiteout.report.text import printable
from whiteout.requests import Request, read_sheet

_MODEL, _SHEET = "A Hugging Face name, a folder, or an endpoint's URL.", "A sheet: CSV, TSV, XLSX, JSON or JSON Lines."

Model = Annotated[str, Argument(metavar="MODEL", help=_MODEL)]
Weights = Annotated[str, Argument(metavar="MODEL", help="A Hugging Face name, or a folder.")]
Requests = Annotated[Path, Argument(metavar="REQUESTS", help=_SHEET)]
MaybeRequests = Annotated[Path | None, Argument(metavar="REQUESTS", help=_SHEET, show_default=False)]


def read(path: Path, options: SheetOptions) -> list[Request]:
    sheet = read_sheet(path, date_order=options.date_order, region=options.region)
    say_notes(sheet.notes)
    return sheet.requests


def say_notes(notes: list[str]) -> None:
    """What the reader assumed is worth seeing before the long work, not after it."""
    for note in notes:
        say(f"Note: {printable(note)}")
