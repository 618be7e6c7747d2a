"""PyTorch on the CPU. The backend ``torch-cuda`` runs the same functions on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray

from bakeoff import Backend, Unsupported, hookimpl
from bakeoff_backends.torch import descent, entropies
from bakeoff_backends.torch.devices import call_on

backend = Backend("torch", requires=["torch"])

# By the embedding's dimensions. Beyond these, a trial on a CPU takes minutes.
MOST_TSNE_ROWS = {2: 20_000, 3: 10_000}


def _on_cpu(function: Callable[..., torch.Tensor], threads: int, *arguments: Any) -> NDArray[Any]:
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
    return call_on("cpu", function, *arguments)


@hookimpl
def entropy(p: NDArray[Any], threads: int) -> NDArray[Any]:
    return _on_cpu(entropies.entropy, threads, p)


@hookimpl
def kl_divergence(p: NDArray[Any], q: NDArray[Any], threads: int) -> NDArray[Any]:
    return _on_cpu(entropies.kl_divergence, threads, p, q)


@hookimpl
def cross_entropy(p: NDArray[Any], q: NDArray[Any], threads: int) -> NDArray[Any]:
    return _on_cpu(entropies.cross_entropy, threads, p, q)


@hookimpl
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any], threads: int) -> NDArray[Any]:
    return _on_cpu(entropies.cross_entropy_loss, threads, logits, target)


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
    threads: int,
) -> NDArray[Any]:
    if len(X) > (most := MOST_TSNE_ROWS[init.shape[1]]):
        raise Unsupported(f"this t-SNE is built for a GPU, and stops at {most:,} rows on a CPU")
    return _on_cpu(
        descent.embed, threads, X, init, perplexity, iterations, learning_rate, exaggeration
    )
