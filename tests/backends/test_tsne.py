"""All t-SNE backends solve the same problem, whatever their libraries' defaults and units."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from scipy.special import rel_entr

import bakeoff
from bakeoff_backends.numpy import exact_tsne

TORCH_CUDA = pytest.param("torch-cuda", marks=pytest.mark.gpu)
TAKE_A_START = ["sklearn", "fitsne", "opentsne", "torch", TORCH_CUDA]

# Steps this short keep the descent nearly linear, so that two right ones end at the same place.
# None of the values is a library's default.
CREEP = {"perplexity": 8.0, "iterations": 260, "learning_rate": 0.01, "exaggeration": 4.0}
SAME_PATH = 0.12
# On so few rows the default rate is unstable, and the last bits of a sum would decide the result.
SETTLE = {"perplexity": 20.0, "iterations": 500, "learning_rate": 8.0}


def start(rows, dimensions=2, spread=1e-4):
    return spread * np.random.default_rng(1).normal(size=(rows, dimensions))


def distance_from_reference(Y, X, init, settings=CREEP):
    """How far ``Y`` is from where exact t-SNE creeps to, as a share of the way there."""
    expected = bakeoff.call("numpy", "tsne", X=X, init=init, **settings)
    # Not all libraries centre the points at each step.
    return (Y - expected).std(axis=0).sum() / (expected - init).std(axis=0).sum()


@pytest.mark.parametrize("solve", TAKE_A_START, indirect=True)
def test_it_follows_the_references_path(solve, digits):
    X, init = digits[:100], start(100, spread=8)
    Y = solve("tsne", X=X, init=init, **CREEP)
    assert distance_from_reference(Y, X, init) < SAME_PATH


@pytest.mark.parametrize("solve", ["h2pack"], indirect=True)
def test_h2pack_follows_the_references_path_from_its_own_start(solve, digits):
    case = {"X": digits[:100], "init": start(100)}
    own_start = solve("tsne", **case, iterations=1, learning_rate=0.01, exaggeration=1)
    settings = CREEP | {"iterations": 30}  # Its start is tiny, and so changes fast.
    Y = solve("tsne", **case, **settings)
    assert distance_from_reference(Y, case["X"], own_start, settings) < SAME_PATH


@pytest.mark.parametrize(
    "slip",
    [{"learning_rate": 0.0125}, {"exaggeration": 5.0}, {"perplexity": 30.0}, {"iterations": 200}],
    ids=str,
)
def test_a_wrong_setting_leaves_the_references_path(digits, slip):
    X, init = digits[:100], start(100, spread=8)
    Y = bakeoff.call("numpy", "tsne", X=X, init=init, **CREEP | slip)
    assert distance_from_reference(Y, X, init) > SAME_PATH


@pytest.mark.parametrize(
    ("solve", "dimensions"),
    [
        *((name, 2) for name in ("sklearn", "fitsne", "opentsne", "h2pack", "torch")),
        *((name, 3) for name in ("opentsne", "h2pack", "torch")),
        *(pytest.param("torch-cuda", dimensions, marks=pytest.mark.gpu) for dimensions in (2, 3)),
    ],
    indirect=["solve"],
)
def test_it_embeds_digits_as_well_as_the_reference(solve, digits, dimensions):
    case = {"X": digits, "init": start(200, dimensions), **SETTLE}
    verdict = bakeoff.judge("tsne", solve("tsne", **case), **case)
    reference = bakeoff.judge("tsne", bakeoff.call("numpy", "tsne", **case), **case)
    assert not verdict.reasons
    assert not reference.reasons
    assert verdict.metrics["kl"] == pytest.approx(reference.metrics["kl"], rel=0.15)
    assert verdict.metrics["trustworthiness"] > 0.98


@pytest.mark.parametrize("solve", ["h2pack", *TAKE_A_START], indirect=True)
def test_a_seed_repeats(solve, digits):
    case = {"X": digits[:60], "init": start(60), **CREEP, "learning_rate": 1.0, "seed": 7}
    assert np.array_equal(solve("tsne", **case), solve("tsne", **case))


@pytest.mark.parametrize(
    ("solve", "rows", "dimensions", "iterations", "reason"),
    [
        ("numpy", 2049, 2, 1000, "2,048 rows"),
        ("sklearn", 100, 3, 1000, "another objective"),
        ("sklearn", 100, 2, 250, "more than 250"),
        ("fitsne", 100, 3, 1000, "2-D only"),
        ("torch", 20_001, 2, 1000, "20,000 rows"),
    ],
    indirect=["solve"],
)
def test_it_declines_what_it_cannot_do(solve, rows, dimensions, iterations, reason):
    with pytest.raises(bakeoff.Unsupported, match=reason):
        solve("tsne", X=start(rows, 4), init=start(rows, dimensions), iterations=iterations)


@pytest.mark.parametrize("solve", ["numpy", "torch", TORCH_CUDA], indirect=True)
class TestOurOwn:
    def test_identical_rows_give_a_finite_embedding(self, solve):
        Y = solve("tsne", X=np.ones((200, 3)), init=np.zeros((200, 2)), iterations=30)
        assert np.isfinite(Y).all()

    def test_points_that_exaggeration_shrinks_to_a_speck_part_again(self, solve):
        X = np.random.default_rng(0).random((200, 5))
        case = {"X": X, "perplexity": 65.0, "learning_rate": 5.0}
        Y = solve("tsne", **case)
        assert len(np.unique(Y, axis=0)) == 200
        assert not bakeoff.judge("tsne", Y, **case).reasons

    @pytest.mark.parametrize("scale", [2.0**-900, 2.0**1019])
    def test_the_datas_units_change_nothing(self, solve, digits, scale):
        X, case = digits[:100], {"init": start(100), "iterations": 5}
        assert np.array_equal(solve("tsne", X=X * scale, **case), solve("tsne", X=X, **case))


@pytest.mark.parametrize("solve", ["fitsne"], indirect=True)
def test_fitsne_writes_nothing_into_a_folder_called_dat(solve, digits, tmp_path, monkeypatch):
    (tmp_path / "dat").mkdir()
    monkeypatch.chdir(tmp_path)
    solve("tsne", X=digits[:100], init=start(100), iterations=2)
    assert not list((tmp_path / "dat").iterdir())


def test_the_references_probabilities_do_not_underflow():
    distances = np.array([[4096, 4096.5, 4097, 4098, 4100, 4104]])
    assert exact_tsne.neighbour_probabilities(distances, 3)[0] == pytest.approx(
        [0.543531, 0.276676, 0.140838, 0.036494, 0.002450, 0.000011], abs=1e-6
    )


def test_the_references_gradient_is_the_slope_of_kl():
    P = np.array([[0, 2, 1, 1], [2, 0, 1, 1], [1, 1, 0, 2], [1, 1, 2, 0]]) / 16
    Y = np.array([[0.0, 0], [1, 0], [0, 3], [2, 3]])

    def kl(flat):
        w = squareform(1 / (1 + pdist(flat.reshape(-1, 2), "sqeuclidean")))
        return rel_entr(P, w / w.sum()).sum()

    assert kl(Y.ravel()) == pytest.approx(0.1118349821420873)
    slope = approx_fprime(Y.ravel(), kl)
    assert exact_tsne.gradient(P, Y, 1).ravel() == pytest.approx(slope, abs=1e-6)
