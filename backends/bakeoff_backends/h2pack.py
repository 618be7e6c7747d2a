"""tsne-h2pack: t-SNE whose repulsion is a hierarchical (H²) matrix product."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from tsne_h2pack import TSNE

from bakeoff import Backend, hookimpl

backend = Backend(
    "h2pack",
    requires=["tsne-h2pack"],
    ignores=["init"],  # it can only start from random points of its own
    options={"knn_method": "exact", "h2_rebuild_freq": 3, "h2_leaf_size": 100},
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
) -> Any:
    return TSNE(
        n_components=init.shape[1],
        perplexity=perplexity,
        max_iter=iterations,
        learning_rate=learning_rate,  # its gradient has the factor 4, like scikit-learn's
        early_exaggeration=exaggeration,
        random_state=seed,
        n_jobs=threads,
        **options,
    ).fit_transform(X)
