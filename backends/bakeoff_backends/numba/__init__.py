"""The tuned backend: every task, compiled with Numba.

The hooks only forward to functions that work just as well without the harness.
"""

from __future__ import annotations

from bakeoff import Backend, Tree, hookimpl
from bakeoff_backends.numba import embedding, entropies, loss, trees
from bakeoff_backends.numba.inputs import Array

backend = Backend("numba", requires=["numba", "llvmlite", "numpy", "threadpoolctl"])


@hookimpl
def entropy(p: Array, threads: int) -> Array:
    return entropies.entropy(p, threads=threads)


@hookimpl
def kl_divergence(p: Array, q: Array, threads: int) -> Array:
    return entropies.kl_divergence(p, q, threads=threads)


@hookimpl
def cross_entropy(p: Array, q: Array, threads: int) -> Array:
    return entropies.cross_entropy(p, q, threads=threads)


@hookimpl
def cross_entropy_loss(logits: Array, target: Array, threads: int) -> float:
    return loss.cross_entropy_loss(logits, target, threads=threads)


@hookimpl
def build_tree(
    X: Array, y: Array, max_depth: int | None, min_samples_leaf: int, threads: int
) -> Tree:
    return trees.build_tree(
        X, y, max_depth=max_depth, min_samples_leaf=min_samples_leaf, threads=threads
    )


@hookimpl
def tsne(
    X: Array,
    init: Array,
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
    threads: int,
) -> Array:
    return embedding.tsne(
        X,
        init,
        perplexity=perplexity,
        iterations=iterations,
        learning_rate=learning_rate,
        exaggeration=exaggeration,
        threads=threads,
    )
