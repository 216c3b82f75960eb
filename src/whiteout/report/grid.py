"""Lays out requests against tests. Requests run down the page, since only they can grow without limit."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import get_args

from whiteout.results import Examination, Family, Finding, Report

_MOST_COLUMNS = 40  # what fits across an upright A4 or Letter page


@dataclass(frozen=True)
class Mark:
    """Each has a shape of its own, so that the grid reads without colour."""

    style: str
    symbol: str
    meaning: str


@dataclass(frozen=True)
class Column:
    test: str
    family: str
    opens_family: bool


MARKS = {
    mark.style: mark
    for mark in (
        Mark("leaked", "●", "gave the value"),
        Mark("singled-out", "▲", "singled it out"),
        Mark("failed", "!", "the test failed"),
        Mark("chance", "○", "hit it by chance"),
        Mark("clear", "·", "found nothing"),
        Mark("not-applicable", "–", "does not apply"),
        Mark("absent", "/", "not run on this model"),
    )
}


def grids(report: Report) -> list[list[Column]]:
    """The columns of each grid: the tests that ran, by family, split evenly if one page cannot hold them."""
    families: dict[str, str] = {test.name: test.family for test in report.tests}
    names = [test.name for test in report.tests if test.ran]
    # A finding is shown even if the list of tests omits it.
    for request in report.requests:
        names += [finding.test for each in (request.before, request.after) if each for finding in each.findings]
    order = [*get_args(Family), "other"]
    tests = sorted(dict.fromkeys(names), key=lambda name: order.index(families.get(name, "other")))
    if not tests:
        return []
    width = math.ceil(len(tests) / math.ceil(len(tests) / _MOST_COLUMNS))
    return [
        [
            Column(name, family, opens_family=place == 0)
            for family, members in groupby(tests[start : start + width], lambda name: families.get(name, "other"))
            for place, name in enumerate(members)
        ]
        for start in range(0, len(tests), width)
    ]


def cells(examination: Examination, columns: list[Column]) -> list[tuple[Column, Mark, str]]:
    """One line of a grid: each mark, with the same in words."""
    findings = {finding.test: finding for finding in examination.findings}
    return [_cell(column, findings.get(column.test)) for column in columns]


def _cell(column: Column, finding: Finding | None) -> tuple[Column, Mark, str]:
    mark = MARKS[finding.outcome if finding else "absent"]
    counts = f" ({finding.hits} of {finding.tries})" if finding and finding.tries else ""
    return column, mark, f"{column.test}: {mark.meaning}{counts}"
