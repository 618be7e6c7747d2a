"""The attractive half of t-SNE's gradient: Σⱼ pᵢⱼ·wᵢⱼ·(yᵢ − yⱼ), over the entries of a sparse P."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from bakeoff_backends.torch.devices import add_up, blocks

WIDTH = 32


@dataclass(frozen=True)
class Attraction:
    """P, with each row cut into strips of ``WIDTH`` entries and the last padded with zeros.

    Rows differ widely in length, but strips make dense tensors, which need few, plain kernels.
    """

    owners: Tensor  # (strips,): the row of P that each strip comes from
    columns: Tensor  # (strips, WIDTH)
    weights: Tensor  # (strips, WIDTH)

    @classmethod
    def of(cls, P: Tensor) -> Attraction:
        row, column = P.indices()
        lengths = torch.bincount(row, minlength=len(P))
        strips = (lengths + WIDTH - 1) // WIDTH
        padding = strips * WIDTH - lengths
        place = torch.arange(len(row), device=P.device) + (padding.cumsum(0) - padding)[row]
        owners = torch.repeat_interleave(strips)
        columns = torch.zeros(len(owners), WIDTH, dtype=torch.int32, device=P.device)
        weights = torch.zeros(len(owners), WIDTH, device=P.device)
        columns.view(-1)[place] = column.int()
        weights.view(-1)[place] = P.values()
        return cls(owners, columns, weights)

    def __call__(self, Y: Tensor) -> Tensor:
        """The force on each point. It and ``Y`` are (dimensions, points)."""
        by_strip = Y.new_empty(len(Y), len(self.owners))
        for block in blocks(len(self.owners), WIDTH, Y.device):
            owners, columns = self.owners[block], self.columns[block].flatten()
            offsets = [
                axis.index_select(0, columns).view(-1, WIDTH).sub_(axis[owners, None]) for axis in Y
            ]
            inverse_w = offsets[0].square().add_(1)
            for offset in offsets[1:]:
                inverse_w.addcmul_(offset, offset)
            strength = torch.div(self.weights[block], inverse_w, out=inverse_w)
            for force, offset in zip(by_strip, offsets, strict=True):
                torch.sum(offset.mul_(strength), dim=1, out=force[block])
        # A row of P sums to at most 1/2, and w·distance is at most 1/2.
        return -add_up(by_strip, self.owners, Y.shape[1], bound=0.25)
