import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from bakeoff import BadInput, Dataset
from bakeoff.data.loading import load_data
from bakeoff.parameter import with_defaults
from bakeoff.tasks.tsne import TSNE


def prepare(data, seed=0, **params):
    dataset = load_data(data) if isinstance(data, str) else data
    return TSNE.prepare(dataset, with_defaults(TSNE.parameters, params), seed)


@pytest.mark.parametrize(("rows", "rate"), [(100, 50), (4800, 100)])
def test_defaults_follow_scikit_learn(rows, rate):
    arguments = dict(prepare(f"uniform:rows={rows}").arguments)
    assert arguments.pop("init").shape == (len(arguments.pop("X")), 2)
    assert arguments == {
        "perplexity": 30,
        "iterations": 1000,
        "learning_rate": rate,
        "exaggeration": 12,
    }


def test_a_perplexity_that_is_too_high_names_the_highest_that_fits():
    assert prepare("uniform:rows=61", perplexity=20).arguments["perplexity"] == 20
    with pytest.raises(BadInput, match=r"the highest that fits is 19\.66"):
        prepare("uniform:rows=60", perplexity=20)


def test_the_start_is_the_leading_components_made_small():
    arguments = prepare("wine").arguments
    scores = PCA(2).fit_transform(arguments["X"])
    assert np.abs(arguments["init"]) == pytest.approx(
        np.abs(scores) / scores[:, 0].std() * 1e-4, rel=1e-5
    )


def test_a_random_start_follows_the_seed():
    first, again, other = (prepare("iris", s, init="random").arguments["init"] for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("X", [np.ones((100, 3)), np.arange(100.0)[:, None] % 7])
def test_degenerate_data_starts_apart_and_on_every_axis(X):
    problem = prepare(Dataset({"X": X}), dimensions=3)
    assert np.linalg.matrix_rank(problem.arguments["init"]) == 3
    assert len(np.unique(problem.arguments["init"], axis=0)) == 100
    assert "the rest start at random" in problem.notes[0]


@pytest.mark.parametrize("scale", [1, 1e-200, 1e300])
def test_standardize_matches_scikit_learn_at_any_magnitude(scale):
    X = load_data("digits").arrays["X"][:200].astype(float)  # Some pixels are always 0.
    problem = prepare(Dataset({"X": X * scale}), standardize=True)
    np.testing.assert_allclose(problem.arguments["X"], StandardScaler().fit_transform(X), atol=1e-9)
    assert "variance 1" in problem.notes[0]


@pytest.mark.parametrize("features", [20, 400])
def test_pca_matches_scikit_learn(features):
    dataset = load_data(f"blobs:rows=120,features={features}")
    problem = prepare(dataset, pca=5)
    expected = PCA(5, svd_solver="full").fit_transform(dataset.arrays["X"])
    np.testing.assert_allclose(pdist(problem.arguments["X"]), pdist(expected))
    assert problem.notes == [f"reduced {features} features to 5 principal components"]


def test_a_sample_keeps_rows_labels_and_names_together():
    numbers = np.arange(500)
    dataset = Dataset(
        {"X": numbers[:, None] * [1.0, 2], "y": numbers}, row_names=list("abcde" * 100)
    )
    problem = prepare(dataset, sample=100)
    kept = problem.arguments["X"][:, 0].astype(int)
    assert len(set(kept)) == 100
    assert np.array_equal(problem.context["labels"], kept)
    assert list(problem.context["row_names"]) == ["abcde"[row % 5] for row in kept]
    assert "sampled 100 of 500 rows" in problem.notes


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": np.eye(3)}, "at least 4 rows"),
        ({"X": np.zeros((500_001, 1))}, "at most 500,000 rows"),
        ({"X": np.full((100, 2), np.inf)}, "row 0 of X holds inf"),
        ({"X": np.eye(100), "init": np.zeros((99, 2))}, "init must have 100 rows"),
        ({"X": np.eye(100), "init": np.full((100, 2), np.nan)}, "row 0 of init holds NaN"),
    ],
)
def test_bad_input_is_refused(arrays, message):
    with pytest.raises(BadInput, match=message):
        prepare(Dataset(arrays))
