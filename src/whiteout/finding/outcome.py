"""The versioned result of a search or a scrub. It holds counts, and never a value."""

from whiteout.results import SCHEMA_VERSION, Result


class KindCount(Result):
    kind: str
    values: int
    people: int
    sightings: int


class PersonCount(Result):
    id: str
    name: str
    values: dict[str, int]  # by kind; empty if nothing was found


class Replaced(Result):
    id: str
    name: str
    kind: str
    replacements: int


class Skipped(Result):
    place: str
    cause: str


class Found(Result):
    records: int
    rows: int  # in the sheet
    left_out: int  # pairs below the least confidence
    kinds: list[KindCount]
    people: list[PersonCount]  # those of the sheet of names; without one, they are in the written sheet only


class Copied(Result):
    files: int
    requests: list[Replaced]


class Search(Result):
    schema_version: int = SCHEMA_VERSION
    corpus_bytes: int  # as stored
    found: Found | None = None
    copied: Copied | None = None
    broken: int  # records and files that could not be read
    first_broken: list[Skipped]
    notes: list[str]
