"""Labels as class numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def numbered_classes(count: int) -> list[str]:
    """Names for classes that are known only by their numbers."""
    return [str(number) for number in range(count)]


def number_name(value: float) -> str:
    """A number as a person would type it: 3, not 3.0."""
    return str(value).removesuffix(".0")


def class_numbers(labels: NDArray[Any]) -> tuple[NDArray[np.int64], list[str]]:
    """Each label's class number from 0, and the classes' names, in sorted order."""
    classes, y = np.unique(labels, return_inverse=True)
    name = number_name if classes.dtype.kind == "f" else str
    return y.astype(np.int64, copy=False), [name(value) for value in classes]


def label_entropy_bits(y: NDArray[Any]) -> float:
    """The entropy of the classes' shares."""
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return float(np.sum(shares * np.log2(1 / shares)))
