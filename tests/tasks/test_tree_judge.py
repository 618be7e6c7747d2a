import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bakeoff
from bakeoff import BadInput, Tree
from bakeoff.data.loading import load_data
from bakeoff.tasks.tree.splits import SplitSearch

XOR = {"X": [[0, 0], [0, 1], [1, 0], [1, 1]], "y": [0, 1, 1, 0]}
XOR_TREE = Tree(
    feature=[0, 1, 1, -1, -1, -1, -1],
    threshold=[0.5, 0.5, 0.5, 0, 0, 0, 0],
    left=[1, 3, 5, -1, -1, -1, -1],
    right=[2, 4, 6, -1, -1, -1, -1],
    label=[0, 0, 0, 0, 1, 1, 0],
)


def leaf(label):
    return Tree([-1], [0.0], [-1], [-1], [label])


def stump(feature, threshold, labels=(0, 1)):
    return Tree([feature, -1, -1], [threshold, 0, 0], [1, -1, -1], [2, -1, -1], [0, *labels])


def judge(tree, **arguments):
    return bakeoff.judge("build_tree", tree, **arguments)


def test_xor_needs_a_split_that_gains_nothing():
    assert judge(XOR_TREE, **XOR).metrics == {"regret": 0, "accuracy": 1, "leaves": 4, "depth": 2}
    assert judge(XOR_TREE, **XOR).ok
    assert judge(tuple(XOR_TREE), **XOR).ok
    assert not judge(leaf(0), **XOR).ok


@pytest.mark.parametrize("limit", [{"max_depth": 0}, {"min_samples_leaf": 3}])
@pytest.mark.parametrize("label", [0, 1])
def test_a_limit_stops_the_tree_and_either_tied_class_is_right(limit, label):
    assert judge(leaf(label), **XOR, **limit).ok
    assert not judge(XOR_TREE, **XOR, **limit).ok


@pytest.mark.parametrize("feature", [0, 1])
@pytest.mark.parametrize("threshold", [1, 1.5, 1.999])
def test_any_of_the_tied_splits_is_right(feature, threshold):
    X = [[0, 0], [1, 1], [2, 2], [3, 3]]
    assert judge(stump(feature, threshold), X=X, y=[0, 0, 1, 1]).ok


def test_identical_rows_make_one_leaf_of_the_majority():
    rows = {"X": [[1], [1], [1]], "y": [0, 1, 1]}
    assert judge(leaf(1), **rows).ok
    assert judge(leaf(0), **rows).reasons == [
        "leaf 0 predicts class 0, which has 1 of its 3 rows; class 1 has 2"
    ]
    assert not judge(stump(0, 1, (1, 1)), **rows).ok


def test_a_pure_node_must_not_split():
    assert "all of one class" in judge(stump(0, 0.5, (0, 0)), X=[0, 1], y=[0, 0]).reasons[0]


def test_overcast_is_the_best_first_question_about_the_weather():
    weather = load_data("weather")
    X, y = weather.arrays["X"], weather.arrays["y"]
    right = []
    for feature, name in enumerate(weather.feature_names):
        labels = [np.bincount(y[X[:, feature] == side]).argmax() for side in (0, 1)]
        if judge(stump(feature, 0.5, labels), X=X, y=y, max_depth=1).ok:
            right.append(name)
    assert right == ["outlook=overcast"]


def test_a_refusal_names_the_node_and_both_gains():
    # Feature 0 parts off one row: 1 − 3/4 · H(1/3) = 0.311278 bits. Feature 1 gains the whole bit.
    X = [[0, 0], [1, 0], [1, 1], [1, 1]]
    verdict = judge(stump(0, 0.5), X=X, y=[0, 0, 1, 1], max_depth=1)
    assert verdict.reasons == ["node 0 splits on feature 0 for 0.31 bits; feature 1 gives 1.00"]
    assert verdict.metrics["regret"] == pytest.approx(0.688722, abs=1e-6)


def test_close_values_must_be_split():
    rows = {"X": [1e-9, 2e-9, 5e-9, 6e-9], "y": [0, 0, 1, 1]}
    assert judge(stump(0, 3e-9), **rows).metrics["accuracy"] == 1
    verdict = judge(leaf(0), **rows)
    assert "float32" in verdict.reasons[0]
    assert verdict.metrics["accuracy"] == 0.5


def test_one_merged_pair_among_many_rows_is_only_flagged():
    X = np.concatenate([np.zeros(1000), [1, 1 + 1e-9]])
    verdict = judge(stump(0, 0.5), X=X, y=[0] * 1000 + [1, 2])
    assert (verdict.ok, verdict.flags) == (True, ["low_precision"])
    assert verdict.metrics["regret"] == pytest.approx(2 / 1002)


def test_thresholds_are_compared_in_float64():
    X = np.float32([16777215, 16777216])
    assert judge(stump(0, 16777215.9), X=X, y=[0, 1]).ok


def test_test_rows_are_scored_but_not_judged():
    verdict = judge(XOR_TREE, **XOR, X_test=XOR["X"], y_test=[0, 1, 1, 1])
    assert (verdict.ok, verdict.metrics["test_accuracy"]) == (True, 0.75)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left": [1, 3, 3, -1, -1, -1, -1]}, "child of both node 1 and node 2"),
        ({"left": [1, 0, 5, -1, -1, -1, -1]}, "back to the root"),
        ({"left": [1, 3, 9, -1, -1, -1, -1]}, "node 2 has the left child 9"),
        ({"left": [1, 3, -1, -1, -1, -1, -1]}, "node 2 has the left child -1"),
        ({"left": [1, 3] + [-1] * 5, "right": [2, 4] + [-1] * 5}, "node 5 cannot be reached"),
        ({"feature": [0, 1, 2, 0, 0, 0, 0]}, "node 2 has the feature 2"),
        ({"threshold": [math.nan] * 7}, "node 0 has the threshold NaN"),
        ({"label": [0.5] * 7}, "node 3 has the label 0.5"),
        ({"label": [0]}, "one entry a node"),
    ],
)
def test_arrays_that_are_no_tree_are_explained(change, message):
    assert message in judge(XOR_TREE._replace(**change), **XOR).reasons[0]


def test_predictions_are_no_tree():
    assert "not a Tree" in judge(XOR["y"], **XOR).reasons[0]


def test_a_tree_needs_labels():
    with pytest.raises(BadInput, match="--label"):
        judge(leaf(0), X=XOR["X"])


def bits(labels):
    return -sum(n * math.log2(n / len(labels)) for n in Counter(labels.tolist()).values())


def splits(X, y, fewest):
    """Every allowed split, by brute force, with the bits that it leaves."""
    return {
        (feature, value): bits(y[left]) + bits(y[~left])
        for feature in range(X.shape[1])
        for value in np.unique(X[:, feature])
        if fewest <= (left := X[:, feature] <= value).sum() <= len(y) - fewest
    }


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, features = draw(st.integers(2, 50)), draw(st.integers(1, 4))
    X = random.integers(draw(st.sampled_from([2, 4, 100])), size=(rows, features)).astype(float)
    return X, np.unique(random.integers(draw(st.integers(2, 5)), size=rows), return_inverse=True)[1]


@given(tables(), st.integers(1, 4))
def test_the_search_finds_what_brute_force_does(table, fewest):
    X, y = table
    search = SplitSearch(X, y, fewest)
    found = search.best(np.arange(len(y)), np.array([len(y)])).disorder[0] / search.bit
    if candidates := splits(X, y, fewest):
        assert found == pytest.approx(min(candidates.values()), abs=1e-9)
    else:
        assert found > len(y) * math.log2(len(y))


@given(tables(), st.integers(1, 3), st.sampled_from([None, 1, 3]), st.randoms(), st.booleans())
def test_a_tree_is_ok_exactly_when_every_split_is_a_best_one(table, fewest, limit, random, slip):
    X, y = table
    nodes, queue, regret = [], [(np.arange(len(y)), 0)], 0
    for rows, depth in queue:
        label = np.bincount(y[rows]).argmax()
        candidates = splits(X[rows], y[rows], fewest) if bits(y[rows]) and depth != limit else {}
        if not candidates:
            nodes.append((-1, 0, -1, -1, label))
            continue
        least = min(candidates.values())
        slack = math.inf if slip and random.random() < 0.3 else 1e-9
        split = random.choice([key for key, left in candidates.items() if left <= least + slack])
        regret += (candidates[split] - least) / len(y)
        nodes.append((*split, len(queue), len(queue) + 1, label))
        left = X[rows, split[0]] <= split[1]
        queue += [(rows[left], depth + 1), (rows[~left], depth + 1)]

    tree = Tree(*zip(*nodes, strict=True))
    verdict = judge(tree, X=X, y=y, max_depth=limit, min_samples_leaf=fewest)
    assert verdict.ok == (regret < 1e-8)
    assert verdict.metrics["regret"] == pytest.approx(regret, abs=1e-9)


@settings(max_examples=200)
@given(arrays(float, (5, 3), elements=st.sampled_from([-1, -1, 0, 1, 2, 0.5, math.inf, math.nan])))
def test_any_five_arrays_get_a_verdict(values):
    # No tree of three nodes solves XOR.
    assert judge(Tree(*values), **XOR).reasons
