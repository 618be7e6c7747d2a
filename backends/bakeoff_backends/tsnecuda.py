"""t-SNE-CUDA (Chan et al., 2018): FIt-SNE's algorithm on an NVIDIA GPU, in float32."""

from __future__ import annotations

import ctypes
import multiprocessing
from contextlib import suppress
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


@hookimpl
def probe() -> None:
    try:
        model = TSNE(n_iter=10)
    except OSError as error:
        raise Unavailable(f"its CUDA library does not load ({error}). {REMEDY}") from error
    # Without a GPU that this build supports, a fit aborts its process: so give it one to lose.
    points = np.random.default_rng(0).random((1000, 8), np.float32)
    fit = multiprocessing.get_context("fork").Process(target=model.fit_transform, args=[points])
    fit.start()
    fit.join()
    if fit.exitcode:
        raise Unavailable(f"a small fit failed, so there is no GPU that it can use. {REMEDY}")


@hookimpl
def device() -> tuple[str, None]:
    # tsnecuda tells neither its GPU nor its peak memory. The driver knows the first.
    gpu, name = ctypes.c_int(), ctypes.create_string_buffer(b"unknown GPU", 256)
    with suppress(OSError):
        driver = ctypes.CDLL("libcuda.so.1")
        if driver.cuInit(0) == 0 and driver.cuDeviceGet(ctypes.byref(gpu), 0) == 0:
            driver.cuDeviceGetName(name, len(name), gpu)
    return name.value.decode(), None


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
