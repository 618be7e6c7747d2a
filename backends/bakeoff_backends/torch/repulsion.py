"""The repulsive half of t-SNE's gradient: Σⱼ wᵢⱼ²·(yᵢ − yⱼ) / Z, where Z = Σ w over all pairs.

``Y`` and the forces are (dimensions, points). Neither method reads anything back from the device.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce

import torch
from torch import Tensor

from bakeoff_backends.torch.devices import add_up, blocks

SPACING = 0.4  # between mesh nodes, at most, in the units of Y; w itself is about 1 wide
MARGIN = 8  # nodes left free, for the splines' reach and to keep the kernel's wrap-around away
MOST_NODES = {2: 2048, 3: 256}  # along an axis; a wider embedding gets a coarser mesh
PAIRS_PER_NODE = 60  # exact pairs that cost as much as one node of a 2-D mesh


def cheapest(Y: Tensor) -> Callable[[Tensor], Tensor]:
    """The method to use while the embedding is about this wide. Waits for the device."""
    dimensions, points = Y.shape
    wanted = float(_width(Y).nan_to_num()) / SPACING + MARGIN
    # Sizes whose only factors are 2, 3 and 5 have fast FFTs.
    sizes = (base * 2**power for power in range(4, 10) for base in (4, 5, 6))
    most = MOST_NODES[dimensions]
    nodes = min(most, next((size for size in sizes if size >= wanted), most))
    if points**2 <= PAIRS_PER_NODE / 4 * (2 * nodes) ** dimensions:
        return exact
    return Mesh(nodes, dimensions, Y.device)


def _width(Y: Tensor) -> Tensor:
    return (Y.amax(dim=1) - Y.amin(dim=1)).max()


def exact(Y: Tensor) -> Tensor:
    """Visit every pair, with two matrix products."""
    points = Y.shape[1]
    ones, norms = Y.new_ones(1, points), Y.square().sum(dim=0, keepdim=True)
    # left[i]·right[j] = 1 + ‖yᵢ − yⱼ‖²
    left, right = torch.cat([-2 * Y, 1 + norms, ones]).T, torch.cat([Y, ones, norms])
    sums, Z = [], Y.new_full((), -points)  # each point meets itself once, with w = 1
    for block in blocks(points, points, Y.device):
        w = (left[block] @ right).clamp_(min=1).reciprocal_()
        Z += w.sum()
        sums.append(right[:-1] @ w.square_().T)
    weighted = torch.cat(sums, dim=1)
    return (Y * weighted[-1] - weighted[:-1]) / Z


class Mesh:
    """The particle-mesh method, in time linear in the points.

    Cubic B-splines spread the points over a mesh, and an FFT convolves that with w. This gives the
    potential φ(y) = Σⱼ w(y − yⱼ). Its values at the points sum to Z, and its slope is the force.
    """

    def __init__(self, nodes: int, dimensions: int, device: torch.device) -> None:
        self.nodes = nodes
        self.shape = [nodes] * dimensions
        # An FFT's convolution wraps around, so it is done on a mesh twice as wide.
        self.padded = [2 * nodes] * dimensions
        steps = torch.fft.fftfreq(2 * nodes, 1 / (2 * nodes), device=device)
        self.squared_steps = _outer(torch.add, [steps.square()] * dimensions)
        # Spreading and reading back each blur by the spline. Dividing by its spectrum undoes both.
        blur = ((2 + torch.cos(steps * math.pi / nodes)) / 3).square()
        self.sharpen = 1 / _outer(torch.mul, [*[blur] * (dimensions - 1), blur[: nodes + 1]])
        self.strides = nodes ** torch.arange(dimensions - 1, -1, -1, device=device)[:, None]
        around = self.strides * torch.arange(4, device=device)
        self.around = _outer(torch.add, list(around)).reshape(-1, 1)
        # The weights of the four nodes around a point, then their slopes, as cubics in its offset.
        weights = [[1, -3, 3, -1], [4, 0, -6, 3], [1, 3, 3, -3], [0, 0, 0, 1]]
        slopes = [[b, 2 * c, 3 * d, 0] for _, b, c, d in weights]
        self.cubics = torch.tensor(weights + slopes, device=device) / 6

    def __call__(self, Y: Tensor) -> Tensor:
        dimensions, points = Y.shape
        # The spacing follows the embedding at every step, so no point can leave the mesh.
        width = _width(Y).clamp(min=1e-12)
        spacing = width / (self.nodes - MARGIN)
        position = ((Y - Y.amin(dim=1, keepdim=True)) / spacing).nan_to_num_(0, 0)
        t = position.frac()
        splines = self.cubics @ torch.stack([torch.ones_like(t), t, t * t, t * t * t], dim=1)
        weights, slopes = splines[:, :4], splines[:, 4:]
        near = (self.around + (position.long() * self.strides).sum(dim=0)).flatten()
        shares = _outer(torch.mul, list(weights)).flatten()
        density = add_up(shares, near, self.nodes**dimensions, bound=points)

        # While the embedding is tiny, w is 1 in float32 everywhere. So convolve with what w has
        # above its value at the full width, and add that constant back to Z.
        floor = 1 / (1 + width**2)
        squared = self.squared_steps * spacing**2
        kernel = (width**2 - squared).mul_(floor).div_(squared.add_(1))
        spectrum = torch.fft.rfftn(density.view(self.shape), self.padded)
        spectrum *= torch.fft.rfftn(kernel).real * self.sharpen
        inside = (slice(self.nodes),) * dimensions
        potential = torch.fft.irfftn(spectrum, self.padded)[inside].flatten()

        Z = potential @ density + floor * points**2 - points
        around = potential.index_select(0, near).view(-1, points)
        forces = []
        for axis in range(dimensions):
            along = [*weights[:axis], slopes[axis], *weights[axis + 1 :]]
            forces.append((_outer(torch.mul, along).view(-1, points) * around).sum(dim=0))
        # ∇w = −2·w²·(yᵢ − yⱼ)
        return torch.stack(forces).div_(-2 * spacing * Z)


def _outer(combine: Callable[[Tensor, Tensor], Tensor], factors: list[Tensor]) -> Tensor:
    """Every combination of one entry along each factor's first axis."""
    batch = factors[0].dim()
    return reduce(lambda so_far, factor: combine(so_far.unsqueeze(-batch), factor), factors)
