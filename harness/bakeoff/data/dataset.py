"""Data as the tasks receive it, wherever it came from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bakeoff.parameter import Parameter


@dataclass(frozen=True)
class Dataset:
    """Numeric arrays by name, with the words that describe them.

    A table is ``X`` (rows, features), with ``y`` (class numbers from 0) if it has labels, and
    ``X_test`` and ``y_test`` if it has test rows of its own. Any other name is a hook's argument,
    such as ``p``, ``q``, ``logits``, ``target`` or ``init``.

    ``feature_names`` has one entry for each column of ``X``; a one-hot column is "column=value".
    ``features`` counts the columns before one-hot coding, where that differs.
    ``decimals`` is the most decimals that a number was typed with, in a text file.
    ``notes`` say what was left out, filled in or recoded.
    """

    arrays: Mapping[str, NDArray[Any]]
    feature_names: Sequence[str] = ()
    class_names: Sequence[str] = ()
    row_names: Sequence[str] = ()
    features: int | None = None
    decimals: int | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class DataSource:
    """A built-in data set or a generator. ``make(seed, **settings)`` gets every parameter."""

    name: str
    make: Callable[..., Dataset]
    help: str = ""
    parameters: Sequence[Parameter] = ()
