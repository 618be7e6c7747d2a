import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.history.steps import find_steps

# Noise in the logarithm of a time.
NOISE = {
    "normal": lambda random, n: random.normal(0, 0.05, n),
    "heavy tails": lambda random, n: 0.05 * random.standard_t(2, n),
    "skewed": lambda random, n: random.exponential(0.1, n),
    "a busy machine now and then": lambda random, n: (
        random.normal(0, 0.01, n) + (random.random(n) < 0.1) * random.uniform(0.2, 1, n)
    ),
}


def steps(values):
    return find_steps(np.asarray(values, dtype=float), lambda level: 0.03)


@pytest.mark.parametrize("kind", NOISE)
def test_at_most_one_false_step_in_a_hundred_flat_series(kind):
    random = np.random.default_rng(1)
    lengths = [6, 8, 12, 20, 50, 200] * 100
    assert sum(len(steps(NOISE[kind](random, n))) for n in lengths) <= len(lengths) / 100


def test_a_step_of_a_fifth_in_noise_of_three_percent_is_found_at_its_place():
    random = np.random.default_rng(2)
    places = random.integers(4, 17, 100)
    found = [steps(random.normal(0, 0.03, 20) + 0.2 * (np.arange(20) >= at)) for at in places]
    assert sum(each == [at] for each, at in zip(found, places, strict=True)) >= 95


def test_a_slowdown_and_its_fix_are_both_found_despite_outliers():
    values = np.random.default_rng(3).normal(0, 0.02, 60)
    values[20:35] += 0.3
    values[[5, 27, 50]] += 1
    assert steps(values) == [20, 35]


def test_a_step_too_small_to_matter_is_not_reported():
    assert steps([0] * 50 + [0.02] * 50) == []


@given(st.integers(3, 30), st.integers(3, 30), st.floats(0.1, 10), st.sampled_from([-1, 1]))
def test_a_clean_step_is_found_wherever_it_is(before, after, size, sign):
    assert steps([1] * before + [1 + sign * size] * after) == [before]
