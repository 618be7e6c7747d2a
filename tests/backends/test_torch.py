"""The parts of torch's t-SNE, against plain NumPy, and what a CPU can show of its GPU manners."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import bakeoff
from bakeoff_backends.numpy import exact_tsne

torch = pytest.importorskip("torch")

from bakeoff_backends.torch import affinities, descent, devices, repulsion  # noqa: E402
from bakeoff_backends.torch.attraction import Attraction  # noqa: E402


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("torch sees no GPU")
    torch.set_num_threads(1)
    return torch.device(request.param)


def points(rows, dimensions, spread=1.0):
    return spread * np.random.default_rng(0).normal(size=(rows, dimensions))


def by_axis(Y, device):
    return torch.tensor(Y.T.copy(), dtype=torch.float32, device=device)


def error(forces, expected):
    return np.linalg.norm(forces.T.cpu().numpy() - expected) / np.linalg.norm(expected)


def true_repulsion(Y):
    return -exact_tsne.gradient(np.zeros((len(Y), len(Y))), Y, 1) / 4


@pytest.mark.parametrize("gap", [0, 1e7], ids=["one cloud", "two tight clusters far apart"])
def test_neighbours_are_exact(device, gap):
    X = points(300, 5) + gap * (np.arange(300) % 2)[:, None]
    _, found = affinities.nearest(torch.tensor(X, device=device), 10)
    expected = np.sort(cdist(X, X, "sqeuclidean"), axis=1)[:, 1:11]
    assert np.sort(found.cpu().numpy(), axis=1) == pytest.approx(expected, rel=1e-5)


def test_p_over_all_neighbours_is_the_references(device, digits):
    P = affinities.affinities(torch.tensor(digits[:61], device=device), 20)
    expected = exact_tsne.affinities(digits[:61], 20)
    assert P.to_dense().cpu().numpy() == pytest.approx(expected, rel=1e-3, abs=1e-9)


def test_attraction_sums_over_ragged_rows(device, digits):
    P, Y = affinities.affinities(torch.tensor(digits, device=device), 15), points(200, 2, 5)
    expected = exact_tsne.gradient(P.to_dense().cpu().numpy(), Y, 1) / 4 + true_repulsion(Y)
    assert error(Attraction.of(P)(by_axis(Y, device)), expected) < 1e-5


@pytest.mark.parametrize(("dimensions", "spread"), [(2, 1e-4), (2, 1), (2, 8), (3, 1e-4), (3, 1)])
def test_both_kinds_of_repulsion_match_the_sum_over_pairs(device, dimensions, spread):
    Y = points(500, dimensions, spread)
    mesh = repulsion.Mesh({2: 192, 3: 32}[dimensions], dimensions, device)
    assert error(repulsion.exact(by_axis(Y, device)), true_repulsion(Y)) < 1e-4
    assert error(mesh(by_axis(Y, device)), true_repulsion(Y)) < 0.01


def test_the_judge_accepts_an_embedding_made_on_the_mesh(device, digits, monkeypatch):
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", 0)
    case = {"X": digits, "init": points(200, 2, 1e-4), "perplexity": 30.0, "iterations": 500}
    case |= {"learning_rate": 8.0, "exaggeration": 12.0}
    Y = devices.call_on(device.type, descent.embed, *case.values())
    assert not bakeoff.judge("tsne", Y, **case).reasons


def test_sums_do_not_depend_on_their_order(device):
    values, order = (
        torch.tensor(points(1, 10_000)[0], device=device).float(),
        torch.randperm(10_000),
    )
    bins = torch.arange(10_000, device=device) % 3
    sums = devices.add_up(values, bins, 3, bound=1e4)
    assert torch.equal(sums, devices.add_up(values[order], bins[order], 3, bound=1e4))
    assert sums.tolist() == pytest.approx([values[i::3].double().sum().item() for i in range(3)])


@pytest.mark.parametrize("pairs_per_node", [0, 60], ids=["mesh", "exact"])
def test_no_tensor_is_left_on_the_default_device(digits, monkeypatch, pairs_per_node):
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", pairs_per_node)
    arguments = torch.tensor(digits), torch.tensor(points(200, 2)), 10.0, 3, 50.0, 12.0
    expected = descent.embed(*arguments)
    # Such a tensor would be on the CPU beside a GPU's. Here it has no values, and spoils the rest.
    with torch.device("meta"):
        assert torch.equal(descent.embed(*arguments), expected)


@pytest.mark.parametrize("on_a_mesh", [True, False])
def test_a_step_never_reads_a_value_back(on_a_mesh):
    # Meta tensors have shapes but no values, so whatever would wait for a GPU raises.
    with torch.device("meta") as meta:
        owners, columns = torch.empty(9, dtype=torch.long), torch.empty(9, 32, dtype=torch.int32)
        attract = Attraction(owners, columns, torch.empty(9, 32))
        state = descent.Descent(attract, torch.empty(2, 5), 50.0)
    state.step(repulsion.Mesh(64, 2, meta) if on_a_mesh else repulsion.exact, 12.0, 0.5)
    assert state.velocity.shape == (2, 5)
