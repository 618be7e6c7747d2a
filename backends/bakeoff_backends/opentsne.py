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
    options={"neighbors": "auto", "negative_gradient_method": "auto", "theta": 0.5},
)

# Where "auto" changes method. Its own rules do so at 1,000 and 10,000 rows, which is slower.
ANNOY_ABOVE_ROWS = 80_000
FFT_ABOVE_ROWS = 7_000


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
    (rows, features), dimensions = X.shape, init.shape[1]
    # In few features exact search uses a k-d tree, which is never the slower. Interpolation is 2-D.
    fastest = {
        "neighbors": "annoy" if rows > ANNOY_ABOVE_ROWS and features > 15 else "exact",
        "negative_gradient_method": "fft" if rows > FFT_ABOVE_ROWS and dimensions == 2 else "bh",
    }
    settings = {
        name: fastest[name] if value == "auto" else value for name, value in options.items()
    }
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
        **settings,
    )
    return np.asarray(model.fit(X))
