"""KL(P‖Q) and its gradient, and two ways down it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from bakeoff.tasks.inputs import blocks
from bakeoff.tasks.tsne.pca import Array
from bakeoff.tasks.tsne.repulsion import MOST_EXACT_ROWS, Cells, exact_repulsion, kernel_total

NUDGE = 0.01
PROBE_STEPS = 50
EXAGGERATED_STEPS = 250
STEPS_PER_PLAN = 17


class Objective:
    """The objective for one P, given as its upper triangle."""

    def __init__(self, upper: sparse.csr_array) -> None:
        self.upper = upper
        self.rows = upper.shape[0]
        self._counts = np.diff(upper.indptr)
        self._columns = upper.indices.astype(np.intp)
        p = upper.data.astype(np.float64)
        self._p_log_p = 2 * float(p @ np.log(p))

    def kl(self, Y: Array) -> tuple[float, float]:
        """KL(P‖Q) in nats, and its standard error, which is 0 where nothing is sampled."""
        Y = Y - Y.mean(axis=0)
        total, error = kernel_total(Y)
        attraction = sum(
            float(self.upper.data[pairs] @ np.log1p(squares))
            for pairs, squares in self._squared_distances(Y)
        )
        return max(0.0, self._p_log_p + 2 * attraction + float(np.log(total))), error

    def _squared_distances(self, Y: Array) -> Iterator[tuple[slice, Array]]:
        """Those of P's pairs, in pieces that fit the cache."""
        axes, starts = np.ascontiguousarray(Y.T), self.upper.indptr
        for block in blocks(self.rows, self.upper.nnz // self.rows):
            pairs = slice(starts[block.start], starts[block.stop])
            squares: Any = 0
            for axis in axes:
                offset = axis.take(self._columns[pairs], mode="wrap")
                offset -= np.repeat(axis[block], self._counts[block])
                offset *= offset
                offset += squares
                squares = offset
            yield pairs, squares

    def _attraction(self, Y: Array) -> Array:
        """For each point i, Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ)."""
        Y = Y.astype(np.float32 if np.abs(Y).max() < 1000 else np.float64)
        strength = np.empty(self.upper.nnz, Y.dtype)
        for pairs, squares in self._squared_distances(Y):
            squares += 1
            np.divide(self.upper.data[pairs], squares, out=strength[pairs])
        pull = sparse.csr_array((strength, self.upper.indices, self.upper.indptr), self.upper.shape)
        charges = np.hstack([Y, np.ones((self.rows, 1), Y.dtype)])
        sums = pull @ charges + pull.T @ charges
        attraction: Array = sums[:, -1:] * Y - sums[:, :-1]
        return attraction

    def gradients(self) -> Callable[[Array, float], Array]:
        """A function from an embedding and an exaggeration to the gradient, for one descent."""
        calls, cells = 0, None

        def gradient(Y: Array, exaggeration: float) -> Array:
            nonlocal calls, cells
            Y = Y - Y.mean(axis=0)
            if self.rows > MOST_EXACT_ROWS and calls % STEPS_PER_PLAN == 0:
                cells = Cells(Y)
            calls += 1
            push = cells.repulsion(Y) if cells else exact_repulsion(Y)
            result: Array = exaggeration * self._attraction(Y) - push.force / push.kernel.sum()
            return 4 * result

        return gradient

    def strain(self, Y: Array) -> Array:
        """Each row's share of the attraction in KL: Σⱼ pᵢⱼ log(1 + distance²)."""
        each = np.empty(self.upper.nnz, np.float32)
        for pairs, squares in self._squared_distances(Y):
            each[pairs] = self.upper.data[pairs] * np.log1p(squares)
        terms = sparse.csr_array((each, self.upper.indices, self.upper.indptr), self.upper.shape)
        strain: Array = terms.sum(axis=0) + terms.sum(axis=1)
        return strain

    def neighbour_distance(self, Y: Array) -> float:
        """The median distance within a pair, weighted by P."""
        some = np.arange(0, self.upper.nnz, 1 + self.upper.nnz // 100_000)
        rows = np.searchsorted(self.upper.indptr, some, side="right") - 1
        distances = np.linalg.norm(Y[rows] - Y[self._columns[some]], axis=1)
        weights = self.upper.data[some].astype(np.float64)
        return float(np.quantile(distances, 0.5, weights=weights, method="inverted_cdf"))

    def probe(self, Y: Array) -> Array:
        """Where a short, plain descent leads. The nudge gets it off a saddle, such as all zeros."""
        Y = Y + np.random.default_rng(0).normal(scale=NUDGE, size=Y.shape)
        gradient, velocity = self.gradients(), np.zeros_like(Y)
        for _ in range(PROBE_STEPS):
            velocity = 0.8 * velocity - self.rows / 4 * gradient(Y, 1.0)
            Y += velocity
        return Y

    def optimise(
        self, init: Array, iterations: int, learning_rate: float, exaggeration: float
    ) -> Array:
        """t-SNE as published, to learn what an honest run reaches with unusual settings."""
        Y = init.astype(np.float64)
        gradient, velocity, gains = self.gradients(), np.zeros_like(Y), np.ones_like(Y)
        for step in range(iterations):
            early = step < EXAGGERATED_STEPS
            slope = gradient(Y, exaggeration if early else 1.0)
            gains = np.maximum(np.where(velocity * slope < 0, gains + 0.2, gains * 0.8), 0.01)
            velocity = (0.5 if early else 0.8) * velocity - learning_rate * gains * slope
            Y += velocity
            Y -= Y.mean(axis=0)
        return Y
