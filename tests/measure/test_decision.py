"""A p-value must be honest when the value is just one more rival, and small when it is not."""

from math import log

import numpy as np
import pytest

from whiteout.measure import decision
from whiteout.measure.decision import Signs, decide


def p_of(readings):
    """With the most rivals that were drawn for it."""
    counts = []

    def read(count):
        counts.append(count)
        return [decision.standardised(each[:count]) for each in readings]

    return decision.p_of_extreme(read, lambda count: count, lambda: False), counts[-1]


@pytest.mark.parametrize("readings", [1, 4])
def test_a_value_like_its_rivals_gets_an_honest_p_value_from_few_of_them(readings):
    rng = np.random.default_rng(0)
    p, drawn = np.transpose([p_of(rng.standard_t(3, size=(readings, 366))) for _ in range(4000)])
    for level in (0.005, 0.025, 0.1, 0.5):
        assert np.mean(p <= level) <= level + 3 * (level / 4000) ** 0.5
    assert drawn.mean() < 24


@pytest.mark.parametrize("side", [1, -1])
def test_first_and_last_in_any_one_reading_both_stand_out(side):
    readings = np.random.default_rng(0).normal(size=(4, 366))
    readings[2, 0] = 6 * side
    assert p_of(readings) == (1 / 366, 366)


def test_a_model_that_scores_everything_alike_singles_nothing_out():
    assert p_of(np.zeros((2, 366))) == (1, 8)


def test_a_share_is_of_the_whole_pattern_however_few_rivals_are_drawn():
    days = np.log([0.3, *[0.7 / 365] * 365])
    assert decision.share_of(days - 5, 365) == pytest.approx(0.3)
    assert decision.share_of(np.log([0.5, *[0.5e-6] * 7]), 1e6) == pytest.approx(0.5)
    # Its rivals are a thousand times less likely than the average, so the model's own guesses are not among them.
    assert decision.share_of(np.log([1e-3, *[1e-9] * 365]), 1e6) < 0.01
    assert decision.share_of(np.log([1e-6, *[1e-19] * 365]), 1e6) > 0.99


def test_the_bar_follows_a_models_own_guesses_but_not_a_decoy_that_everybody_gets():
    flat = np.zeros((12, 366))
    guessing, decoyed = flat.copy(), flat.copy()
    guessing[range(12), range(12)] = decoyed[:, 0] = log(365)  # half of the probability
    assert [decision.bar_from(each) for each in (flat, guessing, decoyed)] == pytest.approx([0, 0.8, 0])


def row(p=0.5, quantile=0.5, *, once_detected=True, has_advantage=False):
    return Signs(once_detected, has_advantage, p, [1.0], {"plain": quantile})


@pytest.mark.parametrize("rows", [1, 20, 500])
def test_an_advantage_is_flagged_on_a_sheet_of_any_length(rows):
    assert decide([row(has_advantage=True), *[row()] * (rows - 1)]) == ["advantage", *[None] * (rows - 1)]


def test_rank_alone_is_flagged_as_far_as_the_sheet_makes_it_unlikely():
    first = row(1 / 366)
    assert (decide([first]), decide([first, *[row()] * 99])[0], first.stands_out) == (["rank"], None, True)
    assert decide([first] * 12 + [row()] * 88) == ["rank"] * 12 + [None] * 88


@pytest.mark.parametrize(("once_detected", "flag"), [(True, "rank"), (False, None)])
def test_a_value_that_was_once_detected_is_believed_sooner(once_detected, flag):
    assert decide([row(6 / 366, once_detected=once_detected)]) == [flag]


@pytest.mark.parametrize("end", [lambda quantile: quantile, lambda quantile: 1 - quantile])
def test_ranks_that_pile_up_at_either_end_fail_together(end):
    rows = [row(quantile=end(each)) for each in (0.02, 0.05, 0.03, 0.1, 0.04, 0.08, 0.06, 0.15, 0.6)]
    assert decide(rows) == ["pile"] * 8 + [None]


def test_rivals_that_are_a_little_unlike_real_values_make_no_pile():
    quantiles = np.random.default_rng(0).uniform(size=500) ** 1.2
    assert not any(decide([row(quantile=each) for each in quantiles]))
