"""The entropy tasks through ``scipy.special``.

``scipy.stats.entropy`` wraps the same functions, but rescales each row first and is slower.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bakeoff import Backend, hookimpl

backend = Backend("scipy", requires=["scipy"])


@hookimpl
def entropy(p: NDArray[Any]) -> Any:
    return special.entr(p).sum(axis=-1)


@hookimpl
def kl_divergence(p: NDArray[Any], q: NDArray[Any]) -> Any:
    # Not special.kl_div, which adds q − p to each term.
    return special.rel_entr(p, q).sum(axis=-1)


@hookimpl
def cross_entropy(p: NDArray[Any], q: NDArray[Any]) -> Any:
    return -special.xlogy(p, q).sum(axis=-1)


@hookimpl
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any]) -> Any:
    return -special.log_softmax(logits, axis=-1)[np.arange(len(target)), target].mean()
