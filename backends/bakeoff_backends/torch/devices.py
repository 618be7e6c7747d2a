"""What it takes for the same code to suit a CPU and a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def call_on(device: str, function: Callable[..., Tensor], *arguments: Any) -> NDArray[Any]:
    """Send the arrays among ``arguments`` to the device, call, and bring the result back."""
    sent = [torch.from_numpy(a).to(device) if isinstance(a, np.ndarray) else a for a in arguments]
    result: NDArray[Any] = function(*sent).cpu().numpy()
    return result


def blocks(rows: int, width: int, device: torch.device) -> list[slice]:
    """Slices of ``rows`` rows of ``width`` values each.

    A CPU wants blocks that fit its cache. A GPU wants as few launches as its memory allows.
    """
    values = 2**17 if device.type == "cpu" else 2**24
    height = max(1, values // max(1, width))
    return [slice(first, first + height) for first in range(0, rows, height)]


def add_up(values: Tensor, into: Tensor, size: int, bound: float) -> Tensor:
    """Sum the last axis of ``values`` into ``size`` bins, numbered by ``into``.

    No sum may exceed ``bound`` in size. A GPU adds in a different order each time, and t-SNE
    magnifies the last bit into another picture. So the sums are taken in integers, where order
    does not matter.
    """
    scale = 2**62 / bound
    sums = torch.zeros(*values.shape[:-1], size, dtype=torch.long, device=values.device)
    return sums.scatter_add_(-1, into.expand_as(values), (values * scale).long()).float() / scale
