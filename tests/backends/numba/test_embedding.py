import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.manifold._t_sne import _joint_probabilities_nn
from sklearn.neighbors import kneighbors_graph

import bakeoff
from bakeoff_backends.numba.embedding import tsne
from bakeoff_backends.numba.embedding.affinities import affinities
from bakeoff_backends.numba.embedding.neighbours import nearest_neighbours
from bakeoff_backends.numba.team import Team

POINTS = {
    "plain": lambda X: X,
    "ties": np.round,
    "repeats": lambda X: X[np.arange(len(X)) // 7],
    "offset": lambda X: X + 1e9,
    "far clusters": lambda X: X + 1e9 * (np.arange(len(X)) % 2)[:, None],
    "float32": np.float32,
}


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def start(rows, dimensions=2):
    return 1e-4 * normal(99, rows, dimensions)


def sklearn_p(X, perplexity):
    graph = kneighbors_graph(X, int(3 * perplexity) + 1, mode="distance")
    return _joint_probabilities_nn(graph.power(2), perplexity, 0).toarray()


@settings(max_examples=80)
@given(
    kind=st.sampled_from(sorted(POINTS)),
    rows=st.sampled_from([4, 63, 64, 65, 200, 700]),
    features=st.sampled_from([1, 2, 9, 13, 70]),
    count=st.sampled_from([1, 16, 91]),
    scale=st.sampled_from([1, 2.0**-900, 2.0**900]),
)
def test_neighbours_are_the_nearest(kind, rows, features, count, scale):
    X, count = POINTS[kind](normal(rows, rows, features)), min(count, rows - 1)
    found = nearest_neighbours(X if kind == "float32" else X * scale, count, Team(1))
    distances = cdist(X[found.order], X[found.order])
    np.fill_diagonal(distances, np.inf)
    assert sorted(found.order) == list(range(rows))
    assert all(len(set(row)) == count for row in found.index)
    chosen = np.take_along_axis(distances, found.index, axis=1)
    np.testing.assert_allclose(np.sort(chosen), np.sort(distances)[:, :count], rtol=1e-3)


@pytest.mark.parametrize("perplexity", [2, 30, 100])
def test_p_is_scikit_learns(perplexity):
    X = normal(1, 400, 8)
    P = affinities(X, perplexity, Team(1))
    found = sparse.csr_array((P.values, P.columns, P.starts), (400, 400)).toarray()
    assert np.abs(found - sklearn_p(X[P.order], perplexity)).sum() < 1e-4


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("rows", "error"), [(45, 1e-4), (500, 1e-4), (1100, 0.01)])
@pytest.mark.parametrize("spread", [0.5, 20])
def test_the_first_step_follows_the_exact_gradient(rows, error, dimensions, spread):
    X, Y = normal(2, rows, 5), spread * normal(3, rows, dimensions)
    w = 1 / (1 + cdist(Y, Y, "sqeuclidean"))
    np.fill_diagonal(w, 0)
    # So little exaggeration leaves repulsion, the approximated half, as most of the gradient.
    pairs = (0.1 * sklearn_p(X, 10) - w / w.sum()) * w
    gradient = 4 * (pairs.sum(axis=1)[:, None] * Y - pairs @ Y)
    expected = -0.8 * 1e5 * gradient  # The gains start at 1, and fall to 0.8 before the first step.
    moved = tsne(X, Y, perplexity=10, iterations=1, learning_rate=1e5, exaggeration=0.1)
    step = moved - (Y - Y.mean(axis=0))
    assert np.linalg.norm(step - expected) < error * np.linalg.norm(expected)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_digits_are_embedded_alike_with_any_number_of_threads(dimensions):
    X = load_digits().data
    init = start(len(X), dimensions)
    Y = tsne(X, init, iterations=600)
    verdict = bakeoff.judge("tsne", Y, X=X, init=init, iterations=600)
    assert verdict.ok, verdict.reasons
    assert verdict.metrics["trustworthiness"] > 0.99
    assert np.array_equal(tsne(X, init, iterations=600, threads=2), Y)


@pytest.mark.parametrize(
    ("X", "settings"),
    [
        (np.random.default_rng(0).random((2500, 50)), {}),
        (np.random.default_rng(0).random((136, 19)), {"learning_rate": 10}),
        (normal(0, 570, 50) + 100 * (np.arange(570) % 6)[:, None], {"learning_rate": 10}),
    ],
    ids=["noise", "slow", "clusters"],
)
def test_exaggeration_merges_no_points(X, settings):
    Y = tsne(X, start(len(X)), iterations=600, **settings)
    assert len(np.unique(Y.round(3), axis=0)) > 0.99 * len(X)


@pytest.mark.parametrize("rows", [4, 200, 700])
def test_identical_rows_from_one_point_stay_finite(rows):
    Y = tsne(np.ones((rows, 3)), np.zeros((rows, 2)), perplexity=1, iterations=260)
    assert np.isfinite(Y).all()


def test_no_iterations_return_the_start():
    init = np.float32(start(100, 3))
    assert np.array_equal(tsne(normal(0, 100, 4), init, iterations=0), init)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"init": np.zeros((10, 4))}, "2 or 3 columns"),
        ({"init": np.zeros((9, 2))}, "must have 10 rows"),
        ({"init": np.full((10, 2), np.nan)}, "init has a value that is not finite"),
        ({"init": np.full((10, 2), 1e30)}, "init must lie within"),
        ({"X": np.full((10, 2), np.inf)}, "X has a value that is not finite"),
        ({"perplexity": 3.5}, "at most 3 for 10 rows"),
        ({"iterations": -1}, "iterations must be at least 0"),
        ({"learning_rate": 0}, "learning_rate must be a positive number"),
        ({"learning_rate": 1e300}, "diverged"),
        ({"exaggeration": np.nan}, "exaggeration must be a positive number"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(bakeoff.BadInput, match=message):
        tsne(**{"X": normal(0, 10, 2), "init": start(10), "perplexity": 2, **change})
