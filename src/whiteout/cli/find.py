"""The `find` command: its options, and how its result is shown."""

from pathlib import Path
from typing import Annotated

from pydantic import Field
from rich.console import RenderableType
from typer import Argument

from whiteout.cli.arguments import read, say_notes
from whiteout.cli.layout import notes, place, spaced, table, text
from whiteout.cli.options import SheetOptions
from whiteout.cli.output import Output
from whiteout.errors import InputError
from whiteout.finding import MIN_CONFIDENCE, Search, find_values, scrub_corpus
from whiteout.finding.outcome import Copied, Found
from whiteout.report.phrases import counted
from whiteout.requests import read_subjects

_LISTED = 30

Corpus = Annotated[Path, Argument(metavar="CORPUS", help="A file or folder of text, JSON, Parquet, Arrow or mail.")]
Names = Annotated[
    Path | None,
    Argument(metavar="REQUESTS", help="A sheet of names. Without one, everyone is listed.", show_default=False),
]


class FindOptions(SheetOptions):
    out: Path | None = Field(None, description="A new .csv or .tsv file for the values that are found.", title="SHEET")
    scrub: Path | None = Field(None, description="A new folder for a copy of the corpus, with the values replaced.")
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1, description="Leave out pairs that are less likely.")
    workers: int | None = Field(None, ge=1, description="How many processes to use. By default, one for each core.")


def find(corpus: Corpus, requests: Names = None, *, options: FindOptions) -> Output:
    """Find people's values in training text, or replace them there."""
    if options.scrub and options.out:
        raise InputError("Give -o or --scrub, not both: the values that -o lists must be confirmed first.")
    if options.scrub:
        if requests is None:
            raise InputError("--scrub needs a sheet of the values to replace.")
        search = scrub_corpus(corpus, read(requests, options), options.scrub, workers=options.workers)
        return Output(search, _view(search, options.scrub))
    if options.out is None:
        raise InputError("Give -o SHEET to list the values, or --scrub DIR to replace them.")
    subjects, assumed = read_subjects(requests) if requests else (None, [])
    say_notes(assumed)
    search = find_values(corpus, subjects, options.out, **options.model_dump(exclude={"out", "scrub"}))
    return Output(search, _view(search, options.out))


def _view(search: Search, out: Path) -> RenderableType:
    body = _of_found(search.found) if search.found else _of_copied(search.copied) if search.copied else []
    broken = [text(f"  {each.place}: {each.cause}") for each in search.first_broken]
    if broken:
        first = f" The first {len(broken)}:" if search.broken > len(broken) else ""
        broken.insert(0, text(f"Records or files that could not be read: {search.broken:,}.{first}", "bold yellow"))
    return spaced(*body, broken, notes(search.notes), [place("Sheet" if search.found else "Copy", out)])


def _of_found(found: Found) -> list[list[RenderableType]]:
    kinds = {
        "Kind": [each.kind for each in found.kinds],
        "Values": [f"{each.values:,}" for each in found.kinds],
        "People": [f"{each.people:,}" for each in found.kinds],
        "Sightings": [f"{each.sightings:,}" for each in found.kinds],
    }
    lines = [f"Found {counted(found.rows, 'value')} in {counted(found.records, 'record')}."]
    if without := [person.name for person in found.people if not person.values]:
        lines.append(f"Nothing was found for {_some(without)}.")
    if found.left_out:
        lines.append(f"Less likely values left out: {found.left_out:,}. Lower --min-confidence to list them.")
    if found.rows:
        lines.append("The sheet holds true values. Write yes or no under confirmed in every row.")
    return [[table(kinds)], [text(line) for line in lines]]


def _of_copied(copied: Copied) -> list[list[RenderableType]]:
    total = sum(each.replacements for each in copied.requests)
    lines = [f"Copied {counted(copied.files, 'file')}, with {counted(total, 'replacement')}."]
    if unseen := [f"{each.name} ({each.kind})" for each in copied.requests if not each.replacements]:
        lines.append(f"Nothing was replaced for {_some(unseen)}.")
    return [[text(line) for line in lines]]


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")
