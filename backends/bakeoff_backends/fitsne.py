"""FIt-SNE (Linderman et al., 2019): t-SNE whose repulsion is interpolated on a grid, with FFTs."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import chdir
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from fitsne import FItSNE
from numpy.typing import NDArray

from bakeoff import Backend, Unsupported, hookimpl

backend = Backend(
    "fitsne",
    requires=["fitsne"],
    options={
        "fft_not_bh": True,
        "nterms": 3,
        "intervals_per_integer": 1.0,
        "theta": 0.5,
        "ann_not_vptree": True,
    },
)

ANNOY_TREES = 50
# On fewer rows, one wild step can widen the embedding and its grid, until a call of a few seconds
# takes over ten minutes. There the library's default limit on a step is left on.
FEWEST_UNCLIPPED_ROWS = 1000


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
    seed: int,
    threads: int,
    options: Mapping[str, Any],
) -> Any:
    if init.shape[1] != 2 and options["fft_not_bh"]:
        raise Unsupported("FIt-SNE's interpolation is 2-D only")
    # It writes its start to ./dat/ wherever such a folder exists.
    with TemporaryDirectory() as empty, chdir(empty):
        return FItSNE(
            np.array(X, np.float64, order="C"),  # a copy, because it overwrites X
            no_dims=init.shape[1],
            initialization=np.asarray(init, np.float64),
            perplexity=perplexity,
            max_iter=iterations,
            learning_rate=4 * learning_rate,  # its gradient leaves out the factor 4
            early_exag_coeff=exaggeration,
            # It switches after the iteration with this number, counted from 0.
            stop_early_exag_iter=249,
            mom_switch_iter=249,
            max_step_norm=-1 if len(X) >= FEWEST_UNCLIPPED_ROWS else 5,
            n_trees=ANNOY_TREES,
            # Its default forgets that each point finds itself, and can come up a neighbour short.
            search_k=ANNOY_TREES * (int(3 * perplexity) + 1),
            rand_seed=seed,
            nthreads=threads,
            **options,
        )
