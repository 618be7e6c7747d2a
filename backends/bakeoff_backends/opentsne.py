"""openTSNE (Poličar et al., 2024): Barnes-Hut for small data, and interpolation for large."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openTSNE import TSNE

from bakeoff import Backend, hookimpl

backend = Backend(
    "opentsne",
    requires=["openTSNE"],
    options={"neighbors": "exact", "negative_gradient_method": "auto", "theta": 0.5},
)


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
) -> NDArray[Any]:
    dimensions = init.shape[1]
    if dimensions > 2 and options["negative_gradient_method"] == "auto":
        # Its own choice for large data is the interpolation, which is 2-D only.
        options = {**options, "negative_gradient_method": "bh"}
    early = min(iterations, 250)
    model = TSNE(
        n_components=dimensions,
        initialization=np.ascontiguousarray(init, np.float64),
        perplexity=perplexity,
        early_exaggeration=exaggeration,
        early_exaggeration_iter=early,
        n_iter=iterations - early,  # it counts the two phases apart
        learning_rate=4 * learning_rate,  # its gradient leaves out the factor 4
        initial_momentum=0.5,
        max_step_norm=None,
        random_state=seed,
        n_jobs=threads,
        **options,
    )
    return np.asarray(model.fit(X))
