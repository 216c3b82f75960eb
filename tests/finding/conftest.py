import csv
from itertools import count

import pytest
from xopen import xopen

from whiteout.finding import find_values
from whiteout.requests import read_subjects


@pytest.fixture
def save(tmp_path):
    """Writes a file, compressed as its suffix says, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with xopen(path, "wb", threads=0) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def rows(tmp_path, save):
    """The rows of the sheet for a text, and for a sheet of names or None."""
    runs = count()

    def search(text, names="name\nAda Example\n", file="a.txt", **options):
        out = tmp_path / f"found-{next(runs)}.csv"
        subjects = read_subjects(save("names.csv", names))[0] if names else None
        find_values(save(file, text), subjects, out, **options)
        with out.open(encoding="utf-8-sig", newline="") as sheet:
            return [row | {"value": row["value"].removeprefix("'")} for row in csv.DictReader(sheet)]

    return search
