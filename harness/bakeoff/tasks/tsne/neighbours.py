"""Exact nearest neighbours in the data, in memory that grows with the rows, not their square."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from bakeoff.tasks.inputs import blocks
from bakeoff.tasks.tsne.pca import Array, centred

MOST_TREE_FEATURES = 6
# Larger data is searched in float32 wherever that separates its neighbours.
MOST_FLOAT64_ROWS = 5000
GROUP = 16


@dataclass(frozen=True)
class Neighbours:
    """(rows, k): the nearest other rows, nearest first, and the squared distances to them."""

    index: Array
    distance: Array


def nearest_by_tree(points: Array, k: int, rows: Array | None = None) -> Neighbours:
    """The neighbours of ``rows``, or of all, among points that have few coordinates."""
    rows = np.arange(len(points)) if rows is None else rows
    # A k-d tree cannot split equal points, so a heap of them would cost quadratic time. No search
    # needs more than k + 1 from one heap.
    order = np.lexsort(points.T)
    ordered = points[order]
    needed = np.ones(len(points), bool)
    needed[k + 1 :] = (ordered[k + 1 :] != ordered[: -k - 1]).any(axis=1)
    kept = order[needed]
    distance, found = KDTree(points[kept]).query(points[rows], k + 1)
    index = kept[found]
    others = index != rows[:, None]
    others[others.all(axis=1), -1] = False
    return Neighbours(index[others].reshape(-1, k), distance[others].reshape(-1, k) ** 2)


class Space:
    """The data, centred and scaled, which changes neither its neighbours nor P."""

    def __init__(self, X: Array) -> None:
        self._X = X
        self.rows, self.features = X.shape
        narrow = self.rows > MOST_FLOAT64_ROWS and self.features > MOST_TREE_FEATURES
        self.points = centred(X, np.float32)[0] if narrow else self._precise

    @cached_property
    def _precise(self) -> Array:
        return centred(self._X, np.float64)[0]

    def nearest(self, k: int) -> Neighbours:
        if self.features <= MOST_TREE_FEATURES:
            return nearest_by_tree(self.points, k)
        found = Neighbours(np.empty((self.rows, k), np.int32), np.empty((self.rows, k)))
        lengths = _squared_lengths(self.points)
        self._search(self.points, np.arange(self.rows), found)
        if self.points.dtype == np.float32:
            reach = found.distance[:, -1]
            blurred = np.flatnonzero((reach > 0) & (reach < 1e-3 * lengths))
            if blurred.size:
                self._search(self._precise, blurred, found)
        return found

    def distances_from(self, rows: Array) -> Array:
        """(len(rows), all rows): squared distances, less a constant in each row. Self is -inf."""
        scores = _scores(self.points, self._lengths, rows)
        scores[np.arange(len(rows)), rows] = -np.inf
        return scores

    @cached_property
    def _lengths(self) -> Array:
        return _squared_lengths(self.points)

    def _search(self, points: Array, rows: Array, found: Neighbours) -> None:
        k, lengths = found.index.shape[1], _squared_lengths(points)
        for block in blocks(len(rows), max(self.rows, k * self.features), values=1 << 23):
            some = rows[block]
            scores = _scores(points, lengths, some)
            scores[np.arange(len(some)), some] = np.inf
            index = _smallest(scores, k)
            # Products lose the digits of small distances, so take those from differences.
            offsets = points[index]
            offsets -= points[some, None]
            distance = np.einsum("ijk,ijk->ij", offsets, offsets)
            order = distance.argsort(axis=1)
            found.index[some] = np.take_along_axis(index, order, axis=1)
            found.distance[some] = np.take_along_axis(distance, order, axis=1)


def _squared_lengths(points: Array) -> Array:
    lengths: Array = np.einsum("ij,ij->i", points, points)
    return lengths


def _scores(points: Array, lengths: Array, rows: Array) -> Array:
    scores: Array = (-2 * points[rows]) @ points.T
    scores += lengths
    return scores


def _smallest(scores: Array, k: int) -> Array:
    """The columns of each row's k smallest scores, in no order."""
    rows, columns = scores.shape
    groups = columns // GROUP
    if groups < 4 * k:
        return scores.argpartition(k - 1, axis=1)[:, :k]
    # The k smallest lie in the k groups with the smallest minima, and minima are cheap.
    minima = scores[:, : groups * GROUP].reshape(rows, GROUP, groups).min(axis=1)
    chosen = minima.argpartition(k - 1, axis=1)[:, :k]
    members = (chosen[:, :, None] + groups * np.arange(GROUP)).reshape(rows, -1)
    members = np.hstack([members, np.tile(np.arange(groups * GROUP, columns), (rows, 1))])
    best = np.take_along_axis(scores, members, axis=1).argpartition(k - 1, axis=1)[:, :k]
    return np.take_along_axis(members, best, axis=1)
