import numpy as np
import pytest

from whiteout.measure.chance import quantile_of, rank_of, rate_bound, rate_interval


def test_a_tie_takes_the_middle_place():
    assert (rank_of(np.zeros(365)), quantile_of(np.zeros(365))) == (183, 0.5)
    assert (quantile_of(np.arange(4.0)), quantile_of(-np.arange(4.0))) == (0.875, 0.125)


def test_rate_bounds():
    assert rate_bound(0, 300) == pytest.approx(1 - 0.05 ** (1 / 300))
    assert rate_bound(3, 3) == rate_bound(0, 0) == 1
    assert rate_interval(100, 100) == pytest.approx((0.025 ** (1 / 100), 1))
