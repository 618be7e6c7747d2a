import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bakeoff
from bakeoff.data.textbook import weather

with_all = pytest.mark.parametrize("solve", ["numpy", "sklearn", "ydf"], indirect=True)


def grow(solve, X, y, **limits):
    """The tree, and the judge's verdict on it."""
    arguments = {"X": np.asarray(X, float), "y": np.asarray(y), **limits}
    tree = solve("build_tree", **arguments)
    return tree, bakeoff.judge("build_tree", tree, **arguments)


def reference(task, **arguments):
    return bakeoff.call("numpy", task, **arguments)


def continuous(rows, features):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features)).astype(np.float32)
    return X, np.digitize(X[:, 0] * X[:, 1] + random.normal(size=rows), [-1, 0, 1])


@pytest.mark.parametrize("solve", ["numpy", "sklearn"], indirect=True)
def test_xor_is_solved_though_no_first_split_gains(solve):
    _, verdict = grow(solve, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert verdict.ok
    assert [verdict.metrics[name] for name in ("leaves", "depth", "accuracy")] == [4, 2, 1]


@with_all
def test_the_first_question_about_the_weather_is_whether_it_is_overcast(solve):
    days = weather(seed=0)
    tree, verdict = grow(solve, days.arrays["X"], days.arrays["y"], max_depth=1)
    assert verdict.ok
    assert days.feature_names[tree.feature[0]] == "outlook=overcast"


@with_all
def test_either_of_two_identical_columns_will_do(solve):
    _, verdict = grow(solve, [[0, 0], [1, 1], [2, 2], [3, 3]], [0, 0, 1, 1])
    assert verdict.ok
    assert verdict.metrics["leaves"] == 2


@with_all
def test_identical_rows_make_one_leaf_with_the_majority(solve):
    tree, _ = grow(solve, [[1], [1], [1]], [0, 1, 1])
    assert list(tree.label) == [1]


@with_all
def test_class_numbers_with_gaps_come_back_as_they_went_in(solve):
    tree, _ = grow(solve, np.arange(6)[:, None], [11, 11, 11, 2, 2, 0])
    assert sorted(tree.label[tree.left == -1]) == [0, 2, 11]


@with_all
@pytest.mark.parametrize("limits", [{}, {"max_depth": 3}, {"min_samples_leaf": 7}], ids=str)
def test_every_split_is_the_best_within_the_limits(solve, limits):
    _, verdict = grow(solve, *continuous(400, 5), **limits)
    assert not verdict.reasons
    assert verdict.metrics["regret"] < 1e-6


@pytest.mark.parametrize("solve", ["ydf"], indirect=True)
def test_ydfs_learner_for_large_data_is_exact_too(solve):
    _, verdict = grow(solve, *continuous(5000, 50), max_depth=4)
    assert not verdict.reasons
    assert verdict.metrics["depth"] == 4


@pytest.mark.parametrize("solve", ["ydf"], indirect=True)
def test_ydfs_thresholds_part_neighbouring_float32_values(solve):
    X = 1 + np.finfo(np.float32).eps * np.arange(8, dtype=np.float32)[:, None]
    _, verdict = grow(solve, X, np.arange(8) % 2)
    assert verdict.metrics["accuracy"] == 1


@pytest.mark.parametrize(
    "values",
    [[1e-9, 2e-9, 5e-9, 6e-9], [0, 1 + 2**-52, 1 + 2**-51, 2], [-1.7e308, 1e308, 1.6e308, 1.7e308]],
)
def test_the_reference_splits_values_however_close_or_large(values):
    _, verdict = grow(reference, np.array(values)[:, None], [0, 0, 1, 1])
    assert [verdict.metrics[name] for name in ("leaves", "accuracy")] == [2, 1]


def test_sklearns_failure_on_close_values_is_not_hidden():
    X, y = np.array([[1e-9], [2e-9], [5e-9], [6e-9]]), np.array([0, 0, 1, 1])
    assert len(bakeoff.call("sklearn", "build_tree", X=X, y=y).label) == 1


@given(
    table=arrays(np.int64, st.tuples(st.integers(1, 25), st.just(4)), elements=st.integers(0, 3)),
    max_depth=st.none() | st.integers(0, 4),
    min_samples_leaf=st.integers(1, 4),
)
def test_the_reference_is_greedy_among_ties(table, max_depth, min_samples_leaf):
    limits = {"max_depth": max_depth, "min_samples_leaf": min_samples_leaf}
    _, verdict = grow(reference, table[:, 1:], table[:, 0], **limits)
    assert not verdict.reasons
