import numpy as np
import pytest

import bakeoff


def test_call_returns_the_hooks_output():
    assert bakeoff.call("numpy", "entropy", p=[[0.1, 0.2, 0.3, 0.4]]) == pytest.approx(
        [1.2798542258336674]
    )
    loss = bakeoff.call("scipy", "cross_entropy_loss", logits=[[1, 2, 3, 4]], target=[1])
    assert loss == pytest.approx(2.4401896985611953)


def test_call_and_judge_fill_in_the_same_defaults():
    X = np.random.default_rng(0).normal(size=(60, 5))
    embedding = bakeoff.call("numpy", "tsne", X=X, perplexity=10, dimensions=3)
    verdict = bakeoff.judge("tsne", embedding, X=X, perplexity=10)
    assert embedding.shape == (60, 3)
    assert verdict.ok and {"kl", "knn", "trustworthiness"} <= set(verdict.metrics)


def test_judge_keeps_the_callers_class_numbers():
    X, y = [[0.0], [1.0]], [300, 7]
    tree = bakeoff.Tree([0, -1, -1], [0.5, 0, 0], [1, -1, -1], [2, -1, -1], [7, 300, 7])
    assert bakeoff.judge("build_tree", tree, X=X, y=y).metrics["accuracy"] == 1


@pytest.mark.parametrize("output", [[1.0], None, "0.69", [np.nan], [0.69, 0.69]])
def test_a_bad_output_gets_a_verdict_with_reasons(output):
    verdict = bakeoff.judge("entropy", output, p=[[0.5, 0.5]])
    assert not verdict.ok and verdict.reasons


def test_a_loose_plugin_runs_in_this_process_on_a_copy(plugin):
    path = plugin("direct_one", "@hookimpl\ndef entropy(p):\n    p[:] = 0\n    raise KeyError(7)")
    p = np.array([[0.5, 0.5]])
    with pytest.raises(KeyError, match="7"):
        bakeoff.call("direct_one", "entropy", plugins=path, p=p)
    assert p.tolist() == [[0.5, 0.5]]


def test_unknown_names_get_the_nearest_one():
    X = np.eye(100)
    with pytest.raises(bakeoff.BadInput, match="Did you mean 'perplexity'"):
        bakeoff.judge("tsne", X[:, :2], X=X, perplexty=5)
    with pytest.raises(bakeoff.BadInput, match="perplexity must be a number"):
        bakeoff.judge("tsne", X[:, :2], X=X, perplexity=[5, 6])
    with pytest.raises(bakeoff.BadInput, match="Did you mean 'numpy'"):
        bakeoff.call("nunpy", "entropy", p=[[1.0]])
    with pytest.raises(bakeoff.Unsupported, match="scipy does not implement tsne"):
        bakeoff.call("scipy", "tsne", X=X)
