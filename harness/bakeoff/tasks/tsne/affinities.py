"""P: how strongly each pair of rows should attract."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from bakeoff.tasks.inputs import blocks
from bakeoff.tasks.tsne.neighbours import Space
from bakeoff.tasks.tsne.pca import Array


def judged_affinities(space: Space, perplexity: float) -> tuple[sparse.csr_array, float]:
    """P over each row's 3 × perplexity nearest neighbours, and the share of it that is arbitrary.

    That share lies on neighbours that are no nearer than the first row left out.
    """
    k = int(3 * perplexity)
    found = space.nearest(min(k + 1, space.rows - 1))
    distance, left_out = found.distance[:, :k], found.distance[:, k:]
    weights = conditional(distance, perplexity)
    tied = weights.sum(where=distance >= left_out * (1 - 1e-6)) if left_out.size else 0.0
    return joint(found.index[:, :k], weights), float(tied) / space.rows


@np.errstate(all="ignore")
def conditional(distance: Array, perplexity: float) -> Array:
    """For each row of squared distances, the Gaussian weights that have this perplexity.

    Where more neighbours than that tie for nearest, they share the weight equally.
    """
    weights = np.empty(distance.shape)
    for block in blocks(*distance.shape):
        # Measured from the nearest, the largest weight is 1 and the row cannot underflow.
        beyond = distance[block] - distance[block].min(axis=1, keepdims=True)
        beyond = beyond / np.maximum(beyond.max(axis=1, keepdims=True), 1e-300)
        # Bisect the logarithm of the precision, which may lie anywhere in float64's range.
        middle, step = np.full((len(beyond), 1), 100.0), 64.0
        while step > 1e-7:
            exponent = beyond * -np.exp(middle)
            each = np.exp(np.maximum(exponent, -700.0, out=exponent))
            total = each.sum(axis=1)
            entropy = np.log(total) - np.einsum("ij,ij->i", each, exponent) / total
            middle += np.where(entropy > np.log(perplexity), step, -step)[:, None]
            step /= 2
        weights[block] = each / total[:, None]
    return weights


def joint(index: Array, weights: Array) -> sparse.csr_array:
    """The upper triangle of the symmetric P, whose two triangles together sum to 1."""
    rows, k = index.shape
    starts = np.arange(0, rows * k + 1, k, dtype=np.int32)
    values = (weights / (2 * rows)).astype(np.float32).ravel()
    one_way = sparse.csr_array((values, index.astype(np.int32).ravel(), starts), (rows, rows))
    upper = sparse.triu(one_way, format="csr") + sparse.tril(one_way, format="csr").T
    upper.eliminate_zeros()
    return sparse.csr_array(upper)
