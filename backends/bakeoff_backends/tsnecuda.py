"""t-SNE-CUDA (Chan et al., 2018): FIt-SNE's algorithm on an NVIDIA GPU, in float32."""

from __future__ import annotations

import ctypes
import subprocess
import sys
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray
from tsnecuda import TSNE

from bakeoff import Backend, Unavailable, Unsupported, hookimpl

# It seeds itself from the clock, whatever ``random_seed`` says.
backend = Backend("tsnecuda", requires=["tsnecuda"], ignores=["seed"], gpu=True)

REMEDY = (
    "It needs an NVIDIA GPU, its driver, and the tsnecuda build for your CUDA version "
    "(PyPI's is for CUDA 10.2): see INSTALL.md at https://github.com/CannyLab/tsne-cuda"
)
SMALL_FIT = """
import numpy, tsnecuda
tsnecuda.TSNE(n_iter=10).fit_transform(numpy.random.default_rng(0).random((2000, 8)))
"""


@hookimpl
def probe() -> None:
    try:
        TSNE()
    except (OSError, AttributeError) as error:  # From Python 3.12, ctypes wraps one in the other.
        cause = error.__context__ or error
        raise Unavailable(f"its CUDA library does not load ({cause}). {REMEDY}") from error
    # Without a GPU that this build supports, a fit aborts its process: so give it one to lose.
    # Not a fork, which cannot use CUDA once this process has.
    fit = subprocess.run([sys.executable, "-P", "-c", SMALL_FIT], capture_output=True, text=True)
    if fit.returncode:
        last_words = fit.stderr.strip().rpartition("\n")[2] or f"exit code {fit.returncode}"
        raise Unavailable(f"it found no GPU that it can use ({last_words}). {REMEDY}")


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
