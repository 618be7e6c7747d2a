"""The backend ``torch``'s functions on a CUDA device.

Each hook is timed whole, so the transfers to the device and back are part of its time.
"""

from __future__ import annotations

from typing import Any

import torch
from numpy.typing import NDArray

from bakeoff import Backend, Unavailable, hookimpl
from bakeoff_backends.torch import descent, entropies
from bakeoff_backends.torch.devices import call_on

backend = Backend("torch-cuda", requires=["torch"], gpu=True)


@hookimpl
def probe() -> None:
    if torch.version.cuda is None:
        raise Unavailable(
            f"torch {torch.__version__} was built without CUDA. On a machine with an NVIDIA GPU, "
            "install a CUDA build of torch: see https://pytorch.org/get-started/locally/"
        )
    try:
        # Not is_available(), which says yes to a GPU that this build has no kernels for.
        torch.ones(1, device="cuda").sum().item()
    except RuntimeError as error:
        raise Unavailable(
            f"torch cannot use a GPU ({str(error).splitlines()[0]}). "
            f"It needs an NVIDIA GPU and a driver for CUDA {torch.version.cuda}"
        ) from error


@hookimpl
def synchronize() -> None:
    torch.cuda.synchronize()


@hookimpl
def device() -> tuple[str, int]:
    name, peak = torch.cuda.get_device_name(), torch.cuda.max_memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    return name, peak


@hookimpl
def entropy(p: NDArray[Any]) -> NDArray[Any]:
    return call_on("cuda", entropies.entropy, p)


@hookimpl
def kl_divergence(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    return call_on("cuda", entropies.kl_divergence, p, q)


@hookimpl
def cross_entropy(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    return call_on("cuda", entropies.cross_entropy, p, q)


@hookimpl
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any]) -> NDArray[Any]:
    return call_on("cuda", entropies.cross_entropy_loss, logits, target)


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
) -> NDArray[Any]:
    return call_on(
        "cuda", descent.embed, X, init, perplexity, iterations, learning_rate, exaggeration
    )
