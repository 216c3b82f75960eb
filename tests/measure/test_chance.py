"""A p-value must be honest when the value is just one more rival, and small when it is not."""

import numpy as np
import pytest

from whiteout.measure.chance import p_of_count, p_of_standing, rank_of, rate_bound

TRIALS = 1500


@pytest.mark.parametrize("candidates", [24, 366])
@pytest.mark.parametrize("draw", [lambda rng, n: rng.normal(size=n), lambda rng, n: rng.standard_t(5, size=n)])
def test_a_value_like_its_rivals_is_rarely_singled_out(candidates, draw):
    rng = np.random.default_rng(0)
    found = []
    for _ in range(TRIALS):
        controlled = draw(rng, candidates)
        found.append(p_of_standing(controlled, controlled + draw(rng, candidates)))
    assert np.mean(np.array(found) <= 0.0325) <= 0.045


@pytest.mark.parametrize("side", [1, -1])
def test_first_and_last_both_stand_out(side):
    scores = np.random.default_rng(0).normal(size=366)
    scores[0] = 6 * side
    assert p_of_standing(scores) < 1e-4


def test_a_model_that_scores_everything_alike_singles_nothing_out():
    assert p_of_standing(np.zeros(366), np.zeros(366)) == 1
    assert rank_of(np.zeros(365)) == 183


def test_three_hundred_blind_guesses_are_no_leak():
    rng = np.random.default_rng(0)
    counts = [rng.multinomial(300, rng.dirichlet(np.full(366, 0.5))).tolist() for _ in range(TRIALS)]
    assert np.mean([each[0] > 0 for each in counts]) > 0.3
    assert np.mean([p_of_count(each, 366) <= 0.0125 for each in counts]) <= 0.02


def test_one_sighting_of_an_unguessable_value_is_a_leak():
    assert p_of_count([1] + [0] * 23, 1e7) < 1e-6


def test_rate_bounds():
    assert rate_bound(0, 300) == pytest.approx(1 - 0.05 ** (1 / 300))
    assert rate_bound(3, 3) == rate_bound(0, 0) == 1
