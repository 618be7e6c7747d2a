"""The attractive half of the gradient: the sum over j of p_ij (y_i - y_j) / (1 + d_ij²)."""

from __future__ import annotations

import numpy as np

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import subroutine
from bakeoff_backends.numba.vectors import LANES, gather_pairs, load, raw, splat, total


@subroutine
def attract(
    first: int,
    last: int,
    edges: tuple[Array, Array, Array],
    planes: tuple[Array, ...],
    force: tuple[Array, ...],
) -> None:
    """Fill rows ``first`` to ``last`` of ``force``, which is laid out like ``planes``."""
    starts, columns, values = edges
    solid = len(planes) > 1  # Known when compiling, so 2-D pays nothing for the third axis.
    for row in range(first, last):
        x, y, z = raw(planes[0])[2 * row], raw(planes[0])[2 * row + 1], raw(planes[-1])[2 * row]
        fx = fy = fz = splat(np.float32(0), LANES)
        for at in range(raw(starts)[row], raw(starts)[row + 1], LANES):
            xs, ys = gather_pairs(planes[0], columns, at)
            dx, dy, dz = x - xs, y - ys, z - gather_pairs(planes[-1], columns, at)[0]
            spread = 1 + dx * dx + dy * dy
            if solid:
                spread += dz * dz
            pull = load(values, at, LANES) / spread
            fx += pull * dx
            fy += pull * dy
            fz += pull * dz
        raw(force[0])[2 * row], raw(force[0])[2 * row + 1] = total(fx), total(fy)
        if solid:
            raw(force[-1])[2 * row] = total(fz)
