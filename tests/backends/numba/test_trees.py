import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bakeoff
from bakeoff_backends.numba.trees import build_tree, columns

VALUES = {
    "continuous": lambda random, shape: random.normal(size=shape),
    "few": lambda random, shape: random.integers(-2, 3, shape).astype(float),
    "sparse": lambda random, shape: random.random(shape) * (random.random(shape) < 0.3),
    "last bits": lambda random, shape: 1 + random.integers(500, size=shape) * 2.0**-52,
    "extreme": lambda random, shape: random.choice([-3e38, -0.0, 0.0, 1e-45, 3e38], shape),
}


def labelled(seed, kind, rows, features, classes, noise):
    random = np.random.default_rng(seed)
    X = VALUES[kind](random, (rows, features))
    y = X[:, -1].argsort().argsort() * classes // rows
    return X, np.where(random.random(rows) < noise, random.integers(classes, size=rows), y)


def assert_exact(X, y, **limits):
    tree = build_tree(X, y, **limits)
    verdict = bakeoff.judge("build_tree", tree, X=X, y=y, **limits)
    assert verdict.ok, verdict.reasons
    assert not verdict.flags
    assert verdict.metrics["regret"] < 1e-12
    return tree


@settings(max_examples=120)
@given(
    seed=st.integers(0, 999),
    kind=st.sampled_from(sorted(VALUES)),
    rows=st.sampled_from([1, 2, 17, 128, 256, 700, 2500]),
    features=st.integers(1, 5),
    classes=st.sampled_from([1, 2, 3, 10, 100, 256, 257]),
    noise=st.sampled_from([0, 0.1, 1]),
    dtype=st.sampled_from([np.float32, np.float64]),
    max_depth=st.sampled_from([None, 0, 4]),
    min_samples_leaf=st.sampled_from([1, 1, 3, 200]),
)
def test_every_split_is_the_best(
    seed, kind, rows, features, classes, noise, dtype, max_depth, min_samples_leaf
):
    X, y = labelled(seed, kind, rows, features, classes, noise)
    assert_exact(X.astype(dtype), y, max_depth=max_depth, min_samples_leaf=min_samples_leaf)


@pytest.mark.parametrize("noise", [0.1, 1])
def test_long_runs_are_skipped_without_loss(noise):
    assert_exact(*labelled(0, "continuous", 40_000, 3, 2, noise), max_depth=6)


def test_values_whose_ranks_share_their_last_bits_can_still_be_split():
    # 17 bits of row and 10 of class leave 5 for the rank. Below the root, ranks are 32 apart.
    rows = np.arange(70_000)
    value, odd_one = rows // 2, rows // 2 % 32 == 0
    y = np.where(odd_one, rows > 30_000, 2 + rows % 600)
    tree = assert_exact(np.column_stack([odd_one, value]).astype(float), y, max_depth=2)
    assert tree.feature[tree.right[0]] == 1


def test_wide_entries_give_the_same_tree(monkeypatch):
    X, y = labelled(3, "continuous", 70_000, 2, 10, 0.5)
    narrow = build_tree(X, y, max_depth=7)
    monkeypatch.setattr(columns, "_FEWEST_RANK_BITS", 32)
    np.testing.assert_array_equal(build_tree(X, y, max_depth=7), narrow)


def test_ties_go_to_the_first_feature_whatever_the_threads():
    X, y = labelled(1, "sparse", 20_000, 4, 3, 0.3)
    X = np.tile(X, 8)
    tree = build_tree(X, y, max_depth=9)
    assert tree.feature.max() == 3
    np.testing.assert_array_equal(build_tree(X, y, max_depth=9, threads=4), tree)


def test_a_split_that_gains_nothing_is_still_made():
    tree = assert_exact(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]))
    assert len(tree.left) == 7


def test_a_tree_may_be_as_deep_as_its_rows():
    tree = build_tree(np.arange(1500.0)[:, None], np.arange(1500) % 2)
    assert (tree.left == -1).sum() == 1500


def test_class_numbers_need_not_be_dense():
    tree = build_tree([[1], [2], [3]], [-5, 10**12, 10**12])
    assert tree.threshold[0] == 1.5
    assert tree.label[[tree.left[0], tree.right[0]]].tolist() == [-5, 10**12]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[1.0], [np.nan]]}, "not finite in row 1"),
        ({"X": [[-np.inf], [1.0]]}, "not finite in row 0"),
        ({"y": [0]}, "one entry for each of 2 rows"),
        ({"y": [0.5, 1]}, "whole class numbers"),
        ({"max_depth": -1}, "max_depth must be at least 0"),
        ({"min_samples_leaf": 0}, "min_samples_leaf must be at least 1"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(bakeoff.BadInput, match=message):
        build_tree(**{"X": [[1.0], [2.0]], "y": [0, 1], **change})
