"""The tuned backend: every task, compiled with Numba.

The hooks only forward to functions that work just as well without the harness.
"""

from __future__ import annotations

from bakeoff import Backend, hookimpl
from bakeoff_backends.numba import embedding
from bakeoff_backends.numba.inputs import Array

backend = Backend("numba", requires=["numba", "llvmlite", "numpy", "threadpoolctl"])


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
