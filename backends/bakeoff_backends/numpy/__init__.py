"""The reference backend: each task written out as a textbook would, in float64.

Where the formula in the textbook fails in floating point, a comment says how and what is done.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff import Backend, Tree, Unsupported, hookimpl
from bakeoff_backends.numpy import exact_tsne, id3

backend = Backend("numpy", requires=["numpy"])

MOST_TSNE_ROWS = 2048


@hookimpl
def entropy(p: NDArray[Any]) -> NDArray[Any]:
    """H(p) = −Σ p·log p: the cross-entropy of p with itself."""
    return cross_entropy(p, p)


@hookimpl
def cross_entropy(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    """H(p, q) = −Σ p·log q: the mean surprise of someone who expects q and is shown p."""
    # What never happens surprises nobody: 0·log 0 counts as 0, where floating point gives NaN.
    with np.errstate(divide="ignore"):
        surprise = -np.log(np.where(p > 0, q, 1), dtype=np.float64)
    return np.asarray(np.sum(p * surprise, axis=-1))


@hookimpl
def kl_divergence(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    """KL(p‖q) = Σ p·log(p/q): the extra surprise that comes from expecting q, not p."""
    p, q = np.asarray(p, np.float64), np.asarray(q, np.float64)
    gap = p - q
    with np.errstate(all="ignore"):
        # p/q overflows when q is tiny, and log p − log q cancels when the two are close.
        log_ratio = np.where(np.abs(gap) < q / 2, np.log1p(gap / q), np.log(p) - np.log(q))
        terms = np.where(p > 0, p * log_ratio, 0)
    # No term is below p − q, and those gaps sum to 0: this is why KL is never negative.
    # Adding up the two parts separately keeps that true after rounding.
    return np.asarray(np.maximum(terms - gap, 0).sum(axis=-1) + gap.sum(axis=-1))


@hookimpl
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any]) -> float:
    """The mean over rows of −log softmax(z)[target] = log Σ exp z − z[target]."""
    rows = np.arange(len(logits))
    top = logits.argmax(axis=1)
    # Softmax ignores a shift, and with the largest logit at 0 no exp can overflow.
    shifted = np.subtract(logits, logits[rows, top, None], dtype=np.float64)
    # The largest term is now exactly 1. log1p adds it without rounding the small ones away.
    others = np.exp(shifted)
    others[rows, top] = 0
    losses = np.log1p(others.sum(axis=1)) - shifted[rows, target]
    return float(np.sum(losses / len(rows)))


@hookimpl
def build_tree(
    X: NDArray[Any], y: NDArray[Any], max_depth: int | None, min_samples_leaf: int
) -> Tree:
    return id3.grow(np.asarray(X, np.float64), y, max_depth, min_samples_leaf)


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
) -> NDArray[Any]:
    if len(X) > MOST_TSNE_ROWS:
        raise Unsupported(f"exact t-SNE visits every pair, so it stops at {MOST_TSNE_ROWS:,} rows")
    P = exact_tsne.affinities(np.asarray(X, np.float64), perplexity)
    return exact_tsne.descend(P, init, iterations, learning_rate, exaggeration)
