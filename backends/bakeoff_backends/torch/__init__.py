"""PyTorch on the CPU. The backend ``torch-cuda`` runs the same functions on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray

from bakeoff import Backend, hookimpl
from bakeoff_backends.torch import entropies

backend = Backend("torch", requires=["torch"])


def _on_cpu(
    function: Callable[..., torch.Tensor], threads: int, *arrays: NDArray[Any]
) -> NDArray[Any]:
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
    return function(*map(torch.from_numpy, arrays)).numpy()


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
