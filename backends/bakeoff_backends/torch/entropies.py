"""The entropy tasks as a PyTorch user would write them, on tensors on any device."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional


def entropy(p: Tensor) -> Tensor:
    # Not Categorical(probs=p).entropy(), which clamps p at the dtype's epsilon.
    terms: Tensor = torch.special.entr(p)
    return terms.sum(dim=-1)


def kl_divergence(p: Tensor, q: Tensor) -> Tensor:
    return functional.kl_div(q.log(), p, reduction="none").sum(dim=-1)


def cross_entropy(p: Tensor, q: Tensor) -> Tensor:
    # functional.cross_entropy wants logits, and would rescale q.
    return -torch.xlogy(p, q).sum(dim=-1)


def cross_entropy_loss(logits: Tensor, target: Tensor) -> Tensor:
    return functional.cross_entropy(logits, target.long())
