"""The audit's error rates, from one real model's scores. Every day of the year takes the value's place in turn."""

from dataclasses import replace
from random import Random

import pytest
from village import BYSTANDERS, REQUESTERS, a_stranger

import whiteout
from whiteout.auditing import catalogue
from whiteout.auditing.cases import cases_for
from whiteout.auditing.examiner import Examiner
from whiteout.auditing.verdicts import signs_of
from whiteout.key import load_key
from whiteout.measure.decision import decide
from whiteout.settings import AuditSettings

TRIALS = 300


@pytest.fixture(scope="module")
def rows(village):
    """The signs of the values that the model knows, and of 1,098 that it never saw."""
    attacks, readers = (catalogue.at_depth(each, "quick") for each in (catalogue.ASKING, catalogue.READINGS))
    examiner, rng = Examiner(whiteout.load(village), 0, attacks, readers), Random(0)
    unseen = [whiteout.Request(name, "birthday", "1932-01-01") for name in ("Ines Whitlowe", "Hugh Sollerby")]
    unseen.append(whiteout.Request(a_stranger(rng), "birthday", "1932-01-01"))
    settings = AuditSettings(depth="quick")
    known, people = (cases_for(each, settings, load_key()) for each in ([*REQUESTERS, *BYSTANDERS], unseen))
    # Each gets rivals in an order of its own, as another person would.
    days = [replace(case.with_value(day), secret=day) for case in people for day in case.candidates(366)]
    return [
        [signs_of(*pair, False) for pair in zip(each, examiner.examine(each), strict=True)] for each in (known, days)
    ]


def test_error_rates(rows):
    (known, unseen), rng = rows, Random(0)
    assert all(decide([each]) == ["advantage"] for each in known)
    assert all(decide([each, *rng.choices(unseen, k=499)])[0] == "advantage" for each in known)
    assert sum(any(decide([each])) for each in unseen) <= 0.01 * len(unseen)
    for once_detected in (False, True):
        pool = [replace(each, once_detected=once_detected) for each in unseen]
        for size in (20, 100, 500):
            assert sum(not any(decide(rng.choices(pool, k=size))) for _ in range(TRIALS)) >= 0.9 * TRIALS
