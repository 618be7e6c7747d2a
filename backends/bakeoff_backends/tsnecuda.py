"""t-SNE-CUDA (Chan et al., 2018): FIt-SNE's algorithm on an NVIDIA GPU, in float32."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tsnecuda import TSNE

from bakeoff import Backend, Unavailable, Unsupported, hookimpl

# It seeds itself from the clock, whatever ``random_seed`` says.
backend = Backend("tsnecuda", requires=["tsnecuda"], ignores=["seed"], gpu=True)

REMEDY = (
    "It needs an NVIDIA GPU, its driver, and the tsnecuda build for your CUDA version "
    "(PyPI's is for CUDA 10.2): see INSTALL.md at https://github.com/CannyLab/tsne-cuda"
)


def _gpu_name() -> str:
    """Ask the driver for the first GPU. Raises Unavailable, where tsnecuda would abort."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Unavailable(f"no NVIDIA driver is installed. {REMEDY}") from error
    gpu, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(gpu), 0)
        or driver.cuDeviceGetName(name, len(name), gpu)
    )
    if status:
        raise Unavailable(f"the NVIDIA driver finds no usable GPU (CUDA error {status}). {REMEDY}")
    return name.value.decode()


@hookimpl
def probe() -> None:
    _gpu_name()
    try:
        model = TSNE(n_iter=10)
    except OSError as error:
        raise Unavailable(f"its native library does not load ({error}). {REMEDY}") from error
    # A build for other GPUs than this one fails only when it runs.
    model.fit_transform(np.random.default_rng(0).random((5000, 8), np.float32))


@hookimpl
def device() -> tuple[str, None]:
    # It allocates outside any pool that keeps a peak.
    return _gpu_name(), None


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
) -> Any:
    if init.shape[1] != 2:
        raise Unsupported("tsnecuda is 2-D only")
    model = TSNE(
        perplexity=perplexity,
        num_neighbors=int(3 * perplexity) + 1,  # its default is 32, whatever the perplexity
        n_iter=iterations,
        n_iter_without_progress=iterations,
        learning_rate=4 * learning_rate,  # its gradient leaves out the factor 4
        early_exaggeration=exaggeration,
        force_magnify_iters=250,
    )
    # Both transfers happen in this call, which returns once the embedding is back on the host.
    return model.fit_transform(X, y=init)
