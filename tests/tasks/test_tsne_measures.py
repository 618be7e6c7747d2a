"""The parts of the t-SNE judge, against worked values and other libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr
from sklearn.manifold import trustworthiness

from bakeoff.tasks.tsne import quality
from bakeoff.tasks.tsne.affinities import conditional, judged_affinities
from bakeoff.tasks.tsne.neighbours import Space
from bakeoff.tasks.tsne.objective import Objective
from bakeoff.tasks.tsne.quality import Quality
from bakeoff.tasks.tsne.repulsion import Cells, exact_repulsion, kernel_total


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def clumps(rows, dimensions):
    return 20 * normal(10, dimensions, seed=1)[np.arange(rows) % 10] + 3 * normal(rows, dimensions)


def nearest(points, k):
    return cdist(points, points).argsort(axis=1)[:, 1 : k + 1]


def overlap(first, second, k):
    pairs = zip(nearest(first, k), nearest(second, k), strict=True)
    return np.mean([len(set(a) & set(b)) / k for a, b in pairs])


def test_kl_of_the_worked_example():
    P = np.array([[0, 2, 1, 1], [2, 0, 1, 1], [1, 1, 0, 2], [1, 1, 2, 0]]) / 16
    Y = np.array([[0.0, 0], [1, 0], [0, 3], [2, 3]])
    kl, error = Objective(sparse.csr_array(np.triu(P))).kl(Y)
    assert (kl, error) == (pytest.approx(0.1118349821420873, rel=1e-13), 0)


def test_far_neighbours_do_not_underflow():
    weights = conditional(np.array([[4096, 4096.5, 4097, 4098, 4100, 4104]]), 3)
    expected = [0.543531, 0.276676, 0.140838, 0.036494, 0.002450, 0.000011]
    assert weights[0] == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 1000), st.floats(1.5, 10), st.integers(-250, 250))
def test_each_row_has_the_perplexity_at_any_magnitude(seed, perplexity, exponent):
    weights = conditional(normal(4, 30, seed=seed) ** 2 * 10.0**exponent, perplexity)
    assert np.exp(-(weights * np.log(weights)).sum(axis=1)) == pytest.approx(perplexity, rel=1e-5)


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e300, 0), (1, 1e9)])
def test_p_ignores_the_units_and_the_origin(scale, shift):
    X = normal(100, 10)
    usual, moved = (judged_affinities(Space(each), 10)[0] for each in (X, X * scale + shift))
    assert usual.sum() == pytest.approx(0.5)
    assert abs(usual - moved).sum() < 1e-4


@pytest.mark.parametrize(("rows", "features"), [(300, 2), (300, 20), (5100, 8)])
def test_neighbours_are_exact_even_in_a_tight_far_cluster(rows, features):
    X = normal(rows, features)
    X[:50] = 1000 + X[:50] / 1000
    expected = cdist(X[:200], X).argsort(axis=1)[:, 1:11]
    assert np.array_equal(np.sort(Space(X).nearest(10).index[:200]), np.sort(expected))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_gradient_is_the_slope_of_kl(dimensions):
    objective = Objective(judged_affinities(Space(normal(60, 5)), 5)[0])
    Y, direction = 3 * normal(60, dimensions, seed=1), normal(60, dimensions, seed=2)
    up, down = (objective.kl(Y + step * direction)[0] for step in (1e-4, -1e-4))
    slope = (objective.gradients()(Y, 1) * direction).sum()
    assert slope == pytest.approx((up - down) / 2e-4, rel=1e-3)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_approximate_repulsion_is_close_to_the_full_sum(dimensions):
    Y = clumps(1500, dimensions)
    w = squareform(1 / (1 + pdist(Y, "sqeuclidean")))
    force = (w**2).sum(axis=1)[:, None] * Y - w**2 @ Y
    assert exact_repulsion(Y).force == pytest.approx(force, abs=1e-8)
    rough = Cells(Y).repulsion(Y)
    assert rough.kernel == pytest.approx(w.sum(axis=1), rel=0.05)
    assert np.linalg.norm(rough.force - force) < 0.1 * np.linalg.norm(force)


def test_the_sampled_normaliser_is_within_its_stated_error():
    Y = clumps(9000, 2)
    total, error = kernel_total(Y)
    assert 0 < error < 1e-3
    assert abs(np.log(total / exact_repulsion(Y).kernel.sum())) < 4 * error


def test_metrics_match_their_definitions():
    X, labels = clumps(400, 8), np.arange(400) % 10
    Y = X[:, :2] + normal(400, 2, seed=5)
    means = [np.array([each[labels == n].mean(axis=0) for n in range(10)]) for each in (X, Y)]
    metrics, notes = Quality(Space(X), labels).measure(Y)
    assert not notes
    assert metrics == pytest.approx(
        {
            "knn": overlap(X, Y, 10),
            "trustworthiness": trustworthiness(X, Y, n_neighbors=10),
            "knc": overlap(*means, 4),
            "cpd": spearmanr(pdist(X), pdist(Y)).statistic,
        }
    )


def test_few_rows_get_a_smaller_k_that_is_recorded():
    X = normal(12, 5)
    metrics, notes = Quality(Space(X), None).measure(X[:, :2])
    assert metrics["trustworthiness"] == pytest.approx(trustworthiness(X, X[:, :2], n_neighbors=5))
    assert "k = 5" in notes[0]


def test_sampled_metrics_state_their_error(monkeypatch):
    monkeypatch.setattr(quality, "RANKS", 300_000)
    X = normal(1000, 3)
    metrics, notes = Quality(Space(X), None).measure(X[:, :2])
    assert "300 sampled rows, with standard errors of" in notes[0]
    error = float(notes[0].split()[-3])
    assert metrics["knn"] == pytest.approx(overlap(X, X[:, :2], 10), abs=4 * error)
