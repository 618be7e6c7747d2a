import numpy as np
import pytest
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

import bakeoff
from bakeoff.data.loading import load_data

DIGITS = load_data("digits").arrays["X"]
SOME = DIGITS[:200]


def embed(X=SOME, **params):
    return bakeoff.call("numpy", "tsne", X=X, **params)


def judge(Y, X=SOME, **params):
    return bakeoff.judge("tsne", Y, X=X, **params)


def shuffled(Y):
    return np.random.default_rng(0).permutation(Y)


@pytest.fixture(scope="module")
def finished():
    return embed()


def test_scikit_learn_with_its_own_defaults_is_ok_and_reports_the_same_kl():
    model = TSNE(random_state=0, n_jobs=1)
    with threadpool_limits(1):
        verdict = judge(model.fit_transform(SOME))
    assert (verdict.ok, verdict.notes) == (True, [])
    assert verdict.metrics["kl"] == pytest.approx(model.kl_divergence_, abs=0.02)


def test_a_turned_and_moved_embedding_gets_the_same_verdict(finished):
    moved = judge(finished @ [[0.6, 0.8], [0.8, -0.6]] + 1e5)
    assert moved.ok
    assert moved.metrics == pytest.approx(judge(finished).metrics, abs=1e-3)


def test_the_refusal_points_at_a_misplaced_row(finished):
    Y = finished.copy()
    Y[5:50:5] = 0
    [reason] = judge(Y).reasons
    assert any(f"row {row} has" in reason for row in range(5, 50, 5))


def test_a_flat_embedding_in_three_dimensions_is_wrong(finished):
    assert "spans 2 of 3 axes" in judge(np.c_[finished, finished[:, 0]]).reasons[-1]


def test_a_diverged_embedding_is_wrong(finished):
    assert "diverged" in judge(finished * 1e300).reasons[0]


@pytest.mark.parametrize("params", [{"iterations": 300}, {"learning_rate": 5}, {"exaggeration": 4}])
def test_with_other_settings_it_need_only_beat_its_start(params):
    Y = embed(**params)
    verdict = judge(Y, **params)
    assert verdict.ok
    assert "only checked to clearly beat its start" in verdict.notes[0]
    assert not judge(shuffled(Y), **params).ok
    assert not judge(np.zeros_like(Y), **params).ok


def test_a_run_that_never_leaves_exaggeration_need_not_gain():
    X = np.random.default_rng(0).random((120, 30))
    params = {"X": X, "iterations": 100, "learning_rate": 5}
    verdict = judge(embed(**params), **params)
    assert verdict.ok
    assert "not required even to beat its start" in verdict.notes[0]


def test_any_finite_embedding_of_identical_rows_is_ok(finished):
    for Y in (finished, np.zeros((200, 2))):
        assert judge(Y, X=np.ones((200, 5))).ok
    assert not judge(np.full((200, 2), np.nan), X=np.ones((200, 5))).ok


def test_heaps_of_identical_rows_must_stay_together():
    params = {"X": np.eye(4)[np.arange(200) % 4], "perplexity": 5, "iterations": 500}
    Y = embed(**params)
    assert "tie" in judge(Y, **params).notes[0]
    assert judge(Y, **params).ok
    assert "neighbours are not kept" in judge(shuffled(Y), **params).reasons[0]


def test_the_approximate_form_separates_honest_from_wrong():
    pytest.importorskip("numba")
    X = load_data("blobs:rows=4500,features=10,classes=10").arrays["X"]
    honest, stopped = (bakeoff.call("numba", "tsne", X=X, iterations=n) for n in (1000, 300))
    assert judge(honest, X=X).ok
    assert not judge(stopped, X=X).ok
    assert not judge(shuffled(honest), X=X, iterations=400).ok
