"""Seeds and orders that depend on the run's seed and on names, never on what else is run."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def derived_seed(*parts: object) -> int:
    """A number below 2³¹, which every library takes as a seed."""
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:4]) >> 1


def in_seeded_order(items: Iterable[Item], name: Callable[[Item], str], seed: int) -> list[Item]:
    return sorted(items, key=lambda item: derived_seed(seed, name(item)))
