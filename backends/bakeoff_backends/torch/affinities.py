"""t-SNE's P, over each row's nearest neighbours."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from bakeoff_backends.torch.devices import blocks


def affinities(X: Tensor, perplexity: float) -> Tensor:
    """P as a sparse (rows, rows) tensor in row order: symmetric, and summing to 1."""
    rows = len(X)
    k = max(1, min(rows - 1, int(3 * perplexity)))
    # P ignores the data's origin and units. Taking them out keeps the squares within range.
    X = X.double() / 2
    X -= X.median(dim=0).values
    X /= X.abs().max().clamp(min=torch.finfo(X.dtype).tiny)
    neighbours, distances = nearest(X, k)
    halves = (_calibrate(distances, perplexity) / (2 * rows)).flatten().float()
    owners = torch.arange(rows, device=X.device).repeat_interleave(k)
    pairs = torch.stack([owners, neighbours.flatten()])
    both_ways = torch.cat([pairs, pairs.flip(0)], dim=1)
    return torch.sparse_coo_tensor(
        both_ways, halves.repeat(2), (rows, rows), device=X.device, check_invariants=False
    ).coalesce()


def nearest(X: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The k nearest other rows of each row of float64 ``X``, and their squared distances."""
    rows, features = X.shape
    single = X.float()
    norms = single.square().sum(dim=1)
    neighbours = torch.empty(rows, k, dtype=torch.long, device=X.device)
    distances = X.new_empty(rows, k)
    # ‖a − b‖² = ‖a‖² + ‖b‖² − 2·a·b is a matrix product, and ‖a‖² does not change a's ranking.
    for block in blocks(rows, max(rows, k * features) // 16, X.device):
        scores = torch.addmm(norms, single[block], single.T, alpha=-2)
        scores.diagonal(block.start).fill_(math.inf)
        neighbours[block] = scores.topk(k, largest=False, sorted=False).indices
        distances[block] = (X[neighbours[block]] - X[block, None]).square().sum(dim=2)

    # In a tight cluster far from the centre, that form is all rounding. Search those rows again.
    rounding = torch.finfo(single.dtype).eps * norms + torch.finfo(single.dtype).tiny
    radius = distances.amax(dim=1)
    doubtful = ((radius > 0) & (radius < 1000 * rounding)).nonzero().flatten()
    for block in blocks(len(doubtful), rows, X.device):
        again = doubtful[block]
        apart = torch.cdist(X[again], X, compute_mode="donot_use_mm_for_euclid_dist")
        found = apart.scatter_(1, again[:, None], math.inf).topk(k, largest=False)
        neighbours[again], distances[again] = found.indices, found.values.square()
    return neighbours, distances


def _calibrate(distances: Tensor, perplexity: float) -> Tensor:
    """softmax(−β·d) along each row, with the β that gives the row this perplexity."""
    beyond_nearest = distances - distances.amin(dim=1, keepdim=True)
    log_beta = distances.new_zeros(len(distances), 1)
    # A bisection of fixed length, since a test for convergence would wait for the device.
    for halving in range(26):
        p = torch.softmax(-log_beta.exp() * beyond_nearest, dim=1)
        excess = torch.special.entr(p).sum(dim=1, keepdim=True) - math.log(perplexity)
        log_beta += excess.sign() * 256 / 2**halving
    return p
