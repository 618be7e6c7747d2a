import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import bakeoff
from bakeoff_backends.numba.entropies import cross_entropy, entropy, kl_divergence

# Each side of a whole vector, and of the width at which rows stop going side by side.
SIZES = st.sampled_from([1, 2, 15, 16, 17, 27, 28, 33, 100])
DTYPES = st.sampled_from([np.float32, np.float64])


def distributions(seed, rows, classes, dtype=np.float64, alpha=1.0):
    return np.random.default_rng(seed).dirichlet(np.full(classes, alpha), (2, rows)).astype(dtype)


@given(st.integers(0, 999), SIZES, SIZES, DTYPES, st.sampled_from([0.01, 1.0, 100.0]))
def test_every_shape_agrees_with_scipy(seed, rows, classes, dtype, alpha):
    p, q = distributions(seed, rows, classes, dtype, alpha)
    a, b = p.astype(float), q.astype(float)
    close = {"rtol": 1e-8 if dtype is np.float32 else 1e-13, "atol": 1e-2 * np.finfo(dtype).eps}
    np.testing.assert_allclose(entropy(p), special.entr(a).sum(axis=1), **close)
    np.testing.assert_allclose(cross_entropy(p, q), -special.xlogy(a, b).sum(axis=1), **close)
    assert bakeoff.judge("kl_divergence", kl_divergence(p, q), p=p, q=q).ok


@given(st.floats(5e-324, 1), st.floats(5e-324, 1))
def test_the_logarithm_is_accurate_down_to_subnormal_numbers(p, q):
    with mpmath.workdps(50):
        expected = float(p * mpmath.log(mpmath.mpf(p) / q))
    assert kl_divergence([[p]], [[q]])[0] == pytest.approx(expected, rel=2e-15, abs=1e-320)


def test_close_distributions_keep_their_small_divergence():
    p, q = np.float32([[0.375, 0.625]]), np.float32([[0.3750002384185791, 0.6249997615814209]])
    assert kl_divergence(p, q)[0] == pytest.approx(1.212659396767234e-13, rel=1e-6, abs=0)


@pytest.mark.parametrize("rows", [1, 20])
def test_zero_probabilities_cost_nothing_in_p_and_everything_in_q(rows):
    p, q = np.tile([0, 0.25, 0.75], (rows, 1)), np.tile([0.5, 0.25, 0.25], (rows, 1))
    assert kl_divergence(p, q) == pytest.approx(0.75 * math.log(3))
    assert kl_divergence(p, p) == pytest.approx(0)
    assert (kl_divergence(q, p) == np.inf).all()
    assert (cross_entropy(q, p) == np.inf).all()


@pytest.mark.parametrize("classes", [3, 40])
@pytest.mark.parametrize("value", [np.nan, -0.1])
def test_an_impossible_probability_spoils_only_its_own_row(classes, value):
    p, q = distributions(0, 20, classes)
    p[7, -1] = value
    for result in entropy(p), kl_divergence(p, q), cross_entropy(q, p):
        assert np.flatnonzero(np.isnan(result)).tolist() == [7]


@pytest.mark.parametrize("shape", [(90_001, 10), (901, 1000)])
def test_threads_change_nothing(shape):
    p, q = distributions(1, *shape)
    assert np.array_equal(kl_divergence(p, q, threads=3), kl_divergence(p, q))


def test_any_layout_and_type_gives_the_same_values():
    p, q = distributions(2, 40, 6, np.float32)
    expected = special.rel_entr(p.astype(float), q.astype(float)).sum(axis=1)
    for a in np.asfortranarray(p), np.repeat(p, 2, axis=1)[:, ::2], p.astype(">f4"), p.tolist():
        assert kl_divergence(a, q) == pytest.approx(expected)
    assert entropy([[0, 1], [1, 0]]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("p", "q", "threads", "message"),
    [
        ([0.5, 0.5], [0.5, 0.5], 1, "p must have rows and columns"),
        ([[]], [[]], 1, "p must have rows and columns"),
        ([[1.0]], [["a"]], 1, "q must hold real numbers"),
        ([[1.0]], [[0.5, 0.5]], 1, "the same shape"),
        ([[1.0]], [[1.0]], 0, "threads must be at least 1"),
    ],
)
def test_bad_input_is_named(p, q, threads, message):
    with pytest.raises(bakeoff.BadInput, match=message):
        kl_divergence(p, q, threads=threads)
