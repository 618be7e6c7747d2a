import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bakeoff
from bakeoff import BadInput, Dataset, DoesNotFit
from bakeoff.tasks.entropy import ENTROPY, exact

P, Q = [0.1, 0.2, 0.3, 0.4], [0.1, 0.1, 0.7, 0.1]
CANCELLING = {
    "p": np.float32([0.375, 0.625]),
    "q": np.float32([0.3750002384185791, 0.6249997615814209]),
}
WORKED = [
    ("entropy", {"p": P}, [1.2798542258336674]),
    ("kl_divergence", {"p": P, "q": Q}, [0.4389578224437843]),
    ("cross_entropy", {"p": P, "q": Q}, [1.7188120482774518]),
    ("cross_entropy_loss", {"logits": [1, 2, 3, 4], "target": [1]}, 2.4401896985611953),
    ("kl_divergence", {"p": [0.75, 0.25], "q": [1, 1e-310]}, [177.88800956241974]),
    ("kl_divergence", {"p": [0, 0.25, 0.75], "q": [0.5, 0.25, 0.25]}, [0.8239592165010823]),
    ("cross_entropy_loss", {"logits": [2, -np.inf, 0.5], "target": [2]}, 1.7014132779827524),
    ("cross_entropy_loss", {"logits": [45, 0, 1], "target": [0]}, 1.064365082168319e-19),
]


@pytest.mark.parametrize(("task", "arguments", "value"), WORKED)
def test_a_worked_value_is_right_to_the_last_digits(task, arguments, value):
    verdict = bakeoff.judge(task, value, **arguments)
    assert verdict.ok
    assert verdict.metrics["digits"] > 15


@pytest.mark.parametrize(("task", "arguments", "value"), WORKED)
@pytest.mark.parametrize("error", [1e-11, math.nan, math.inf])
def test_more_than_rounding_is_wrong(task, arguments, value, error):
    assert not bakeoff.judge(task, np.add(value, error), **arguments).ok


def test_digits_shows_what_cancellation_leaves():
    assert (
        bakeoff.judge("kl_divergence", [1.212659396767234e-13], **CANCELLING).metrics["digits"] > 8
    )
    negative = bakeoff.judge("kl_divergence", [-2e-8], **CANCELLING)
    assert negative.ok
    assert negative.metrics["digits"] == 0


def test_a_tiny_loss_may_round_to_zero():
    verdict = bakeoff.judge("cross_entropy_loss", 0.0, logits=[45, 0, 1], target=[0])
    assert verdict.ok
    assert verdict.metrics == {
        "digits": 0,
        "max_error": pytest.approx(1.064365082168319e-19, abs=0),
    }


def test_large_logits_buy_no_tolerance():
    logits = np.float32([1e6, 1e6 + 1, 1e6 + 2])
    assert bakeoff.judge("cross_entropy_loss", 2.4076059, logits=logits, target=[0]).ok
    assert not bakeoff.judge("cross_entropy_loss", 2.4375, logits=logits, target=[0]).ok


@pytest.mark.parametrize("task", ["kl_divergence", "cross_entropy"])
@pytest.mark.parametrize("value", [math.inf, -math.inf, 1e308, math.nan])
def test_infinity_must_match_exactly(task, value):
    assert bakeoff.judge(task, [value], p=[0.5, 0.5], q=[1, 0]).ok == (value == math.inf)


def test_the_tolerance_follows_the_dtype_of_the_input():
    rounded = np.float32([1.2798542258336674])
    assert bakeoff.judge("entropy", rounded, p=np.float32(P)).ok
    assert not bakeoff.judge("entropy", rounded, p=P).ok


def test_several_arrays_are_no_answer():
    assert "returned 2 arrays" in bakeoff.judge("entropy", ([1.0], [2.0]), p=P).reasons[0]


dtypes = st.sampled_from([np.float32, np.float64])


def distributions(classes):
    exponents = st.one_of(st.floats(-3, 0), st.floats(-740, 0), st.just(-np.inf))
    weights = arrays(float, classes, elements=exponents).map(np.exp)
    return weights.filter(lambda w: w.sum() > 1e-9).map(lambda w: w / w.sum())


@given(st.integers(1, 9).flatmap(lambda n: st.tuples(distributions(n), distributions(n))), dtypes)
def test_true_values_agree_with_mpmath(pair, dtype):
    p, q = (each.astype(dtype)[None] for each in pair)
    with mpmath.workdps(60):
        terms = [(mpmath.mpf(float(a)), float(b)) for a, b in zip(p[0], q[0], strict=True) if a]
        entropy = -sum(a * mpmath.log(a) for a, _ in terms)
        cross = -sum(a * mpmath.log(b) for a, b in terms)
        expected = [float(entropy), float(cross), float(cross - entropy)]
    truths = [exact.entropy(p), exact.cross_entropy(p, q), exact.kl_divergence(p, q)]
    for truth, value in zip(truths, expected, strict=True):
        assert truth.value[0] == pytest.approx(
            value, rel=1e-15, abs=float(np.finfo(dtype).eps) / 100
        )


@given(arrays(float, (3, 5), elements=st.floats(-2000, 2000)), st.integers(0, 4), dtypes)
def test_the_true_loss_agrees_with_mpmath(logits, target, dtype):
    logits = logits.astype(dtype)
    with mpmath.workdps(400):
        rows = [[mpmath.mpf(z) for z in row] for row in logits.tolist()]
        expected = (
            sum(mpmath.log(sum(mpmath.exp(z - row[target]) for z in row)) for row in rows) / 3
        )
    value = exact.cross_entropy_loss(logits, np.full(3, target)).value
    assert value == pytest.approx(float(expected), rel=1e-12, abs=1e-300)


@pytest.mark.parametrize(
    ("task", "arguments", "message"),
    [
        ("kl_divergence", {"p": [P, P], "q": [Q, [0.1, 0.1, 0.6, 0.1]]}, "row 1 of q sums to 0.9"),
        ("entropy", {"p": [P, [-0.1, 0.4, 0.3, 0.4]]}, "row 1 of p holds a negative"),
        ("entropy", {"p": [P, [np.nan, 0.4, 0.3, 0.3]]}, "row 1 of p holds NaN"),
        ("cross_entropy", {"p": P, "q": [0.5, 0.5]}, "the same shape"),
        ("cross_entropy", {"p": P}, "has no q"),
        ("cross_entropy_loss", {"logits": [P, P], "target": [0, 4]}, "row 1 of target is 4"),
        ("cross_entropy_loss", {"logits": [P, P], "target": [0, -1]}, "row 1 of target is -1"),
        ("cross_entropy_loss", {"logits": [P, P], "target": [0]}, "each of 2 rows"),
        ("cross_entropy_loss", {"logits": [np.inf, 0], "target": [0]}, "row 0 of logits holds inf"),
        ("cross_entropy_loss", {"logits": [-np.inf] * 2, "target": [0]}, "row 0 of logits is all"),
    ],
)
def test_bad_input_names_the_array_and_the_row(task, arguments, message):
    with pytest.raises(BadInput, match=message):
        bakeoff.judge(task, [0.0], **arguments)


def test_typed_decimals_are_rescaled_with_a_note():
    problem = ENTROPY.prepare(Dataset({"X": np.full((1, 3), 0.333)}, decimals=3), {}, 0)
    assert problem.arguments["p"] == pytest.approx(1 / 3)
    assert "typed with 3 decimals" in problem.notes[0]


@pytest.mark.parametrize(("value", "decimals"), [(0.333, None), (0.33, 3), (0.3, 1)])
def test_decimals_excuse_only_their_own_rounding(value, decimals):
    with pytest.raises(DoesNotFit, match="sums to"):
        ENTROPY.prepare(Dataset({"X": np.full((1, 3), value)}, decimals=decimals), {}, 0)
