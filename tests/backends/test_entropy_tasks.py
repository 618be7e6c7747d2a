"""The entropy tasks, on every backend that has them. The literals are from mpmath at 60 digits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import bakeoff

ALL_FOUR = ["numpy", "scipy", "torch", pytest.param("torch-cuda", marks=pytest.mark.gpu)]
with_all_four = pytest.mark.parametrize("solve", ALL_FOUR, indirect=True)
with_the_cross_entropies = pytest.mark.parametrize("solve", [*ALL_FOUR, "sklearn"], indirect=True)

P, Q = np.array([[0.1, 0.2, 0.3, 0.4]]), np.array([[0.1, 0.1, 0.7, 0.1]])


def exactly(value):
    return pytest.approx(value, rel=1e-14, abs=0)


@with_all_four
def test_entropy_and_kl_of_the_worked_example(solve):
    assert solve("entropy", p=P) == exactly([1.2798542258336674])
    assert solve("kl_divergence", p=P, q=Q) == exactly([0.4389578224437843])


@with_the_cross_entropies
def test_cross_entropies_of_the_worked_example(solve):
    assert solve("cross_entropy", p=P, q=Q) == exactly([1.7188120482774518])
    loss = solve("cross_entropy_loss", logits=np.array([[1.0, 2, 3, 4]]), target=np.array([1]))
    assert float(loss) == exactly(2.4401896985611953)


@with_all_four
def test_a_zero_in_p_adds_nothing_and_a_zero_in_q_gives_infinity(solve):
    p, q = np.array([[0, 0.25, 0.75]]), np.array([[0.5, 0.25, 0.25]])
    assert solve("kl_divergence", p=p, q=q) == exactly([0.8239592165010823])
    assert solve("kl_divergence", p=q, q=p) == [np.inf]
    assert solve("cross_entropy", p=q, q=p) == [np.inf]


@with_the_cross_entropies
def test_a_masked_logit_is_left_out(solve):
    loss = solve("cross_entropy_loss", logits=np.array([[2, -np.inf, 0.5]]), target=np.array([2]))
    assert float(loss) == exactly(1.7014132779827524)


@with_the_cross_entropies
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_judge_accepts_both_cross_entropies(solve, dtype):
    random = np.random.default_rng(0)
    p, q = random.dirichlet(np.ones(30), (2, 10)).astype(dtype)
    logits, target = random.normal(size=(50, 7)).astype(dtype), random.integers(7, size=50)
    for task, arguments in [
        ("cross_entropy", {"p": p, "q": q}),
        ("cross_entropy_loss", {"logits": logits, "target": target}),
    ]:
        assert not bakeoff.judge(task, solve(task, **arguments), **arguments).reasons


def test_the_reference_survives_a_ratio_that_overflows():
    p, q = np.array([[0.75, 0.25]]), np.array([[1, 1e-310]])
    assert bakeoff.call("numpy", "kl_divergence", p=p, q=q) == exactly([177.88800956241974])


def test_the_reference_keeps_the_digits_of_a_kl_that_cancels():
    p = np.array([[0.375, 0.625]], np.float32)
    q = np.array([[0.3750002384185791, 0.6249997615814209]], np.float32)
    kl = bakeoff.call("numpy", "kl_divergence", p=p, q=q)
    assert kl == pytest.approx([1.212659396767234e-13], rel=1e-8, abs=0)


def test_the_reference_keeps_a_tiny_loss():
    logits, target = np.array([[45.0, 0, 1]]), np.array([0])
    loss = bakeoff.call("numpy", "cross_entropy_loss", logits=logits, target=target)
    assert float(loss) == exactly(1.064365082168319e-19)


@given(
    array_shapes(min_dims=2, max_dims=2, max_side=6).flatmap(
        lambda shape: arrays(np.float64, (2, *shape), elements=st.floats(1e-200, 1))
    )
)
def test_the_references_cross_entropy_is_entropy_plus_kl(weights):
    p, q = weights / weights.sum(axis=2, keepdims=True)
    entropy = bakeoff.call("numpy", "entropy", p=p)
    kl = bakeoff.call("numpy", "kl_divergence", p=p, q=q)
    assert bakeoff.call("numpy", "cross_entropy", p=p, q=q) == pytest.approx(entropy + kl)
    assert (entropy <= np.log(p.shape[1]) + 1e-14).all()


@pytest.mark.parametrize("shape", [(3, 1), (101, 2)])
def test_sklearn_declines_what_log_loss_cannot_express(shape):
    p = np.full(shape, 1 / shape[1])
    with pytest.raises(bakeoff.Unsupported, match="log_loss"):
        bakeoff.call("sklearn", "cross_entropy", p=p, q=p)
