import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bakeoff.analysis.ratio import student_quantile, time_ratio

times = st.lists(st.floats(1e-9, 1e4), min_size=1, max_size=12).map(lambda v: dict(enumerate(v)))


@pytest.mark.parametrize("degrees", [2, 3, 5, 10, 100])
def test_the_quantile_is_within_a_percent_of_scipys(degrees):
    assert student_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=0.01)


@given(times, times)
def test_the_interval_holds_the_ratio_and_swapping_sides_inverts_both(one, other):
    ratio, inverse = time_ratio(one, other), time_ratio(other, one)
    assert 0 < ratio.low <= ratio.value <= ratio.high
    assert (1 / inverse.high, 1 / inverse.value) == pytest.approx((ratio.low, ratio.value))


@pytest.mark.parametrize("trials", [1, 3, 5, 20])
def test_the_interval_covers_the_truth_95_times_in_100(trials):
    random = np.random.default_rng(trials)
    covered = 0
    for _ in range(1000):
        # Each process is off by about 1.5%, and each trial by about 4% more.
        noise = np.exp(random.normal(0, 0.015, (2, 1)) + random.normal(0, 0.04, (2, trials)))
        ratio = time_ratio(dict(enumerate(3 * noise[0])), dict(enumerate(noise[1])))
        covered += ratio.low <= 3 <= ratio.high
    assert covered >= 950


def test_drift_that_both_sides_share_cancels():
    drift = [1, 1.5, 2, 3, 4]
    assert time_ratio({n: 1.2 * d for n, d in enumerate(drift)}, dict(enumerate(drift))).low > 1


def test_one_disturbed_trial_in_five_decides_nothing():
    assert time_ratio(dict.fromkeys(range(5), 2.0), dict(enumerate([1, 1, 30, 1, 1]))).low > 1.7


def test_cells_that_never_took_turns_have_no_ratio():
    assert time_ratio({0: 1.0}, {1: 2.0}) is None
