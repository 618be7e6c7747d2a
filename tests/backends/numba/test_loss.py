import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import bakeoff
from bakeoff_backends.numba.loss import cross_entropy_loss

SIZES = st.sampled_from([1, 2, 15, 16, 17, 27, 28, 33, 513, 1100])


@pytest.fixture(params=[1, 17], ids=["along", "side by side"])
def loss_of(request):
    """The loss of one row, through either kernel."""

    def loss(row, target, dtype=np.float64):
        logits = np.tile(np.array(row, dtype), (request.param, 1))
        return cross_entropy_loss(logits, np.full(request.param, target))

    return loss


@given(SIZES, SIZES, st.sampled_from([np.float32, np.float64]), st.sampled_from([0, 1, 30, 1e4]))
def test_every_shape_agrees_with_scipy(rows, classes, dtype, scale):
    random = np.random.default_rng(rows * classes)
    logits = random.normal(0, scale, (rows, classes)).astype(dtype)
    target = random.integers(classes, size=rows)
    expected = -special.log_softmax(logits.astype(float), axis=1)[np.arange(rows), target].mean()
    tolerance = 8 * float(np.finfo(dtype).eps)
    assert cross_entropy_loss(logits, target) == pytest.approx(expected, tolerance, tolerance)


@pytest.mark.parametrize(("dtype", "gap"), [(np.float32, 45), (np.float32, 130), (np.float64, 700)])
def test_a_tiny_loss_is_not_rounded_away(loss_of, dtype, gap):
    expected = pytest.approx(
        math.exp(-gap) * (1 + math.e), rel=4 * float(np.finfo(dtype).eps), abs=0
    )
    assert loss_of([gap, 0, 1], 0, dtype) == expected


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_minus_infinity_masks_a_class(loss_of, dtype):
    assert loss_of([2, -np.inf, 0.5], 2, dtype) == pytest.approx(1.7014132779827524)
    assert loss_of([2, -np.inf], 0, dtype) == 0
    assert loss_of([2, -np.inf], 1, dtype) == np.inf


def test_logits_further_apart_than_their_type_can_hold(loss_of):
    assert loss_of([3e38, -3e38], 1, np.float32) == pytest.approx(6e38)
    assert loss_of([1e308, 0], 1) == pytest.approx(1e308)


@pytest.mark.parametrize("row", [[np.nan, 0, 1], [0, 1, np.nan], [0, 1, np.inf], [-np.inf] * 3])
def test_logits_with_no_softmax_give_nan(loss_of, row):
    assert math.isnan(loss_of(row, 1))


@pytest.mark.parametrize("target", [-1, 3, 2**40])
def test_a_target_that_is_no_class_is_refused(loss_of, target):
    with pytest.raises(bakeoff.BadInput, match=f"target is {target} in row 0"):
        loss_of([1, 2, 3], target)


@pytest.mark.parametrize("target", [[0], [0.0, 1.0], [[0, 1]]])
def test_targets_are_one_whole_number_a_row(target):
    with pytest.raises(bakeoff.BadInput, match="target must"):
        cross_entropy_loss([[1, 2], [3, 4]], target)


def test_threads_change_nothing():
    random = np.random.default_rng(0)
    logits, target = random.normal(size=(90_001, 10)), random.integers(10, size=90_001)
    assert cross_entropy_loss(logits, target, threads=2) == cross_entropy_loss(logits, target)
