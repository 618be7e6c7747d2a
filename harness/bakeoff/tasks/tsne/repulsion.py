"""Sums of t-SNE's kernel w = 1 / (1 + distance²) over all pairs of an embedding."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bakeoff.tasks.inputs import blocks
from bakeoff.tasks.tsne.pca import Array

MOST_EXACT_ROWS = 4000
CELL_POINTS = 96
# A group of points counts as one when its radius is under this share of its distance.
OPENING = 0.35
CHECKED_ROWS = 1000


@dataclass(frozen=True)
class Repulsion:
    """For each point i, Σⱼ wᵢⱼ over the others, and Σⱼ wᵢⱼ² (yᵢ − yⱼ)."""

    kernel: Array
    force: Array


def _factors(Y: Array) -> tuple[Array, Array]:
    """A and B such that (A @ B)[i, j] = 1 + |yᵢ − yⱼ|²."""
    squares, ones = np.einsum("ij,ij->i", Y, Y)[:, None], np.ones((len(Y), 1))
    return np.hstack([Y, ones, squares + 1]), np.hstack([-2 * Y, squares, ones]).T.copy()


def exact_repulsion(Y: Array) -> Repulsion:
    rows, dimensions = Y.shape
    left, right = _factors(Y)
    charges = np.ascontiguousarray(left[:, : dimensions + 1])
    kernel, sums = np.zeros(rows), np.zeros(charges.shape)
    ones = np.ones(rows)
    for block in blocks(rows, rows, values=1 << 17):
        start, size = block.start, block.stop - block.start
        w = left[block] @ right[:, start:]
        np.reciprocal(w, out=w)
        np.fill_diagonal(w, 0)
        kernel[block] += w @ ones[start:]
        kernel[block.stop :] += ones[:size] @ w[:, size:]
        w *= w
        sums[block] += w @ charges[start:]
        sums[block.stop :] += w[:, size:].T @ charges[block]
    return Repulsion(kernel, sums[:, -1:] * Y - sums[:, :-1])


class Cells:
    """A Barnes-Hut plan: for each cell of nearby points, the groups that act on it.

    A group is a run of points in k-d tree order, and acts from its centre. The plan still serves
    after the points have moved a little.
    """

    def __init__(self, Y: Array) -> None:
        rows = len(Y)
        depth = (rows - 1).bit_length()
        cell_depth = max(0, (rows // CELL_POINTS).bit_length())
        edges = [np.arange(2**level + 1) * rows >> level for level in range(depth + 1)]
        self.order = _tree_order(Y, edges[: depth - 1])
        self.bounds = edges[cell_depth]
        # Groups are numbered as in a heap: the halves of group g are 2g + 1 and 2g + 2.
        self.starts = np.concatenate([each[:-1] for each in edges])
        self.stops = np.concatenate([each[1:] for each in edges])
        self.counts = self.stops - self.starts

        Y = Y[self.order]
        centres = self._centres(Y)
        low = np.minimum.reduceat(Y, self.bounds[:-1])
        high = np.maximum.reduceat(Y, self.bounds[:-1])
        extent = np.concatenate(
            [np.maximum.reduceat(Y, e[:-1]) - np.minimum.reduceat(Y, e[:-1]) for e in edges]
        )
        reach = np.einsum("ij,ij->i", extent, extent) / (2 * OPENING) ** 2

        cell = np.arange(len(low))
        group = np.zeros_like(cell)
        accepted = []
        while cell.size:
            centre = centres.take(group, axis=0)
            gap = centre - centre.clip(low.take(cell, axis=0), high.take(cell, axis=0))
            far = reach[group] <= 1 + np.einsum("ij,ij->i", gap, gap)
            accepted.append((cell << 32 | group)[far & (self.counts[group] > 0)])
            cell, group = np.repeat(cell[~far], 2), (2 * group[~far, None] + (1, 2)).ravel()
        pairs = np.sort(np.concatenate(accepted))
        firsts = np.searchsorted(pairs >> 32, np.arange(1, len(low)))
        self.sources = np.split(pairs & 0xFFFFFFFF, firsts)

    def _centres(self, ordered: Array) -> Array:
        running = np.vstack([np.zeros(ordered.shape[1]), ordered.cumsum(axis=0)])
        totals = running.take(self.stops, axis=0) - running.take(self.starts, axis=0)
        centres: Array = totals / np.maximum(self.counts, 1)[:, None]
        return centres

    def repulsion(self, Y: Array) -> Repulsion:
        ordered = Y[self.order]
        centres = self._centres(ordered)
        # Products of coordinates lose the distances between close points first.
        dtype: Any = np.float32 if np.abs(Y).max() < 250 else np.float64
        left = _factors(ordered)[0].astype(dtype)
        counts = self.counts[:, None]
        groups = np.hstack([_factors(centres)[1].T, centres * counts, counts]).astype(dtype)
        split = left.shape[1]
        kernel, sums = np.empty(len(Y)), np.empty((len(Y), split - 1))
        for (start, stop), sources in zip(pairwise(self.bounds), self.sources, strict=True):
            acting = groups.take(sources, axis=0)
            w = left[start:stop] @ acting[:, :split].T
            np.reciprocal(w, out=w)
            kernel[start:stop] = w @ acting[:, -1].copy()
            w *= w
            sums[start:stop] = w @ acting[:, split:]
        result = Repulsion(np.empty(len(Y)), np.empty(Y.shape))
        result.kernel[self.order] = np.maximum(kernel - 1, 1e-30)
        result.force[self.order] = sums[:, -1:] * ordered - sums[:, :-1]
        return result


def _tree_order(Y: Array, edges: list[Array]) -> Array:
    """An order in which each run between edges is sorted along its widest axis, level by level."""
    order = np.arange(len(Y))
    for bounds in edges:
        points, runs = Y[order], np.arange(len(bounds) - 1)
        run = np.repeat(runs, np.diff(bounds))
        low = np.minimum.reduceat(points, bounds[:-1])
        extent = np.maximum.reduceat(points, bounds[:-1]) - low
        axis = extent.argmax(axis=1)
        along = points[np.arange(len(Y)), axis[run]] - low[runs, axis][run]
        order = order[np.argsort(run + along / (2 * extent[runs, axis][run] + 1e-300))]
    return order


def kernel_total(Y: Array) -> tuple[float, float]:
    """Z, the sum of w over all ordered pairs, and the standard error of its logarithm.

    For many rows, exact sums on a sample of them remove the bias of the Barnes-Hut sums.
    """
    rows = len(Y)
    if rows <= 2 * MOST_EXACT_ROWS:
        return float(exact_repulsion(Y).kernel.sum()), 0.0
    rough = Cells(Y).repulsion(Y).kernel
    # Rows are drawn in proportion to their share of Z, so that a small dense clump is not missed.
    sample = np.random.default_rng(0).choice(rows, CHECKED_ROWS, p=rough / rough.sum())
    left, right = _factors(Y)
    ratios = np.empty(CHECKED_ROWS)
    for block in blocks(CHECKED_ROWS, rows, values=1 << 18):
        w = left[sample[block]] @ right
        w[np.arange(len(w)), sample[block]] = np.inf
        ratios[block] = np.reciprocal(w, out=w).sum(axis=1) / rough[sample[block]]
    error = ratios.std() / ratios.mean() / np.sqrt(CHECKED_ROWS)
    return float(rough.sum() * ratios.mean()), float(error)
