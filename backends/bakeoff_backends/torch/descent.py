"""t-SNE in float32, on whichever device holds the tensors."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from bakeoff_backends.torch import repulsion
from bakeoff_backends.torch.affinities import affinities
from bakeoff_backends.torch.attraction import Attraction

EXAGGERATED_ITERATIONS = 250
# Steps are queued this many at a time. Only between stages does the host wait, for one number:
# the embedding's width, which sizes the mesh.
STAGE = 25


class Descent:
    """Gradient descent with momentum and per-coordinate gains. ``Y`` is (dimensions, points)."""

    def __init__(self, attract: Attraction, Y: Tensor, learning_rate: float) -> None:
        self.attract, self.Y, self.learning_rate = attract, Y, learning_rate
        self.velocity, self.gains = torch.zeros_like(Y), torch.ones_like(Y)

    def step(self, repel: Callable[[Tensor], Tensor], exaggeration: float, momentum: float) -> None:
        """One iteration. It never waits for the device."""
        # Centred points keep float32's digits for the distances between them.
        self.Y -= self.Y.mean(dim=1, keepdim=True)
        downhill = repel(self.Y).sub_(self.attract(self.Y), alpha=exaggeration)
        steady = self.velocity * downhill.sign() > 0
        self.gains = torch.where(steady, self.gains + 0.2, self.gains * 0.8).clamp_(min=0.01)
        self.velocity.mul_(momentum).addcmul_(self.gains, downhill, value=4 * self.learning_rate)
        self.Y += self.velocity


def embed(
    X: Tensor,
    init: Tensor,
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
) -> Tensor:
    """The embedding of ``X``, started from ``init`` (rows, 2 or 3) and shaped like it."""
    with torch.inference_mode():
        Y = init.T.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        descent = Descent(Attraction.of(affinities(X, perplexity)), Y, learning_rate)
        for iteration in range(iterations):
            if iteration % STAGE == 0:
                repel = repulsion.cheapest(Y)
            if iteration < EXAGGERATED_ITERATIONS:
                descent.step(repel, exaggeration, momentum=0.5)
            else:
                descent.step(repel, exaggeration=1, momentum=0.8)
    return Y.T.contiguous()
