"""How much of the data's structure an embedding keeps. Reported, but no part of the verdict.

``knn``, ``knc`` and ``cpd`` follow Kobak and Berens (2019), and ``trustworthiness`` follows Venna
and Kaski (2001). A neighbour that ties with the k-th counts as one of the k.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist

from bakeoff.tasks.inputs import blocks
from bakeoff.tasks.tsne.neighbours import Space, nearest_by_tree
from bakeoff.tasks.tsne.pca import Array

NEIGHBOURS = 10
CPD_POINTS = 1000
MOST_CLASSES = 2000
# Ranks are kept from as many rows as fit in this many entries: from all of up to 6,000 rows.
RANKS = 36_000_000


class Quality:
    """The data's side of each metric, worked out once."""

    def __init__(self, space: Space, labels: Array | None) -> None:
        rows = space.rows
        self.k = neighbours_for(rows)
        shuffled = np.random.default_rng(0).permutation(rows)
        self.sample = np.sort(shuffled[: max(RANKS // rows, 200)])
        self.ranks = _neighbour_ranks(space, self.sample)
        self.cpd_sample = shuffled[:CPD_POINTS]
        self.distance_ranks = _centred_ranks(_pair_distances(space.points[self.cpd_sample]))

        self.class_means = None
        if labels is not None:
            _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
            if 3 <= len(sizes) <= MOST_CLASSES:
                shares = (1 / sizes[classes]).astype(space.points.dtype)
                self.class_means = sparse.csr_array((shares, (classes, np.arange(rows))))
                means = Space(self.class_means @ space.points)
                self.class_ranks = _neighbour_ranks(means, np.arange(len(sizes)))

    def measure(self, Y: Array) -> tuple[dict[str, float], list[str]]:
        """The metrics, and notes on how they were taken."""
        rows, k = len(Y), self.k
        ranks = np.take_along_axis(self.ranks, nearest_by_tree(Y, k, self.sample).index, axis=1)
        intrusion = np.maximum(ranks.astype(np.int64) - k, 0).sum(axis=1)
        by_row = {
            "knn": (ranks <= k).mean(axis=1),
            "trustworthiness": 1 - 2 * intrusion / (k * (2 * rows - 3 * k - 1)),
        }
        metrics = {name: float(values.mean()) for name, values in by_row.items()}
        notes = []
        if k < NEIGHBOURS:
            notes.append(f"knn and trustworthiness use k = {k}, as there are only {rows} rows")
        if len(self.sample) < rows:
            scale = math.sqrt(1 / len(self.sample) - 1 / rows)
            knn, trust = (values.std() * scale for values in by_row.values())
            notes.append(
                f"knn and trustworthiness are from {len(self.sample):,} sampled rows, "
                f"with standard errors of {knn:.1g} and {trust:.1g}"
            )

        if self.class_means is not None:
            near = min(NEIGHBOURS, max(1, round(0.4 * len(self.class_ranks))))
            index = nearest_by_tree(self.class_means @ Y, near).index
            kept = np.take_along_axis(self.class_ranks, index, axis=1) <= near
            metrics["knc"] = float(kept.mean())

        ours, theirs = self.distance_ranks, _centred_ranks(pdist(Y[self.cpd_sample]))
        if ours.any() and theirs.any():
            metrics["cpd"] = float(ours @ theirs / math.sqrt((ours @ ours) * (theirs @ theirs)))
        return metrics, notes


def neighbours_for(rows: int) -> int:
    """Trustworthiness is defined only for k below half the rows."""
    return min(NEIGHBOURS, (rows - 1) // 2)


def _neighbour_ranks(space: Space, rows: Array) -> Array:
    """(len(rows), all rows): 1 for the nearest other row, and so on. Ties take the lowest rank."""
    ranks = np.empty((len(rows), space.rows), np.min_scalar_type(space.rows))
    for block in blocks(len(rows), space.rows, values=1 << 21):
        scores = space.distances_from(rows[block])
        order = scores.argsort(axis=1)
        scores.sort(axis=1)
        places = np.zeros(scores.shape, ranks.dtype)
        places[:, 1:] = np.arange(1, space.rows, dtype=ranks.dtype)
        places[:, 1:] *= scores[:, 1:] > scores[:, :-1]
        np.put_along_axis(ranks[block], order, np.maximum.accumulate(places, axis=1), axis=1)
    return ranks


def _pair_distances(points: Array) -> Array:
    """Squared distances in pdist's order, by one product, which is faster for many features."""
    points = points.astype(np.float64)
    products = points @ points.T
    lengths = products.diagonal()
    squares: Array = (lengths[:, None] + lengths - 2 * products)[np.triu_indices(len(points), 1)]
    return squares


def _centred_ranks(values: Array) -> Array:
    """Ranks less their mean, with ties averaged. Importing scipy.stats for this takes longer."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(counts) - counts / 2 - len(values) / 2)[inverse]
    return ranks
