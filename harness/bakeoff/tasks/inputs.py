"""Checks on a data set's arrays that several tasks share. Rows and columns count from 0."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.errors import BadInput, DoesNotFit
from bakeoff.parameter import Parameter

SAMPLE = Parameter("sample", int, None, "use only this many rows, drawn with the seed", low=1)


def blocks(count: int, width: int, values: int = 1 << 16) -> Iterator[slice]:
    """Slices of ``count`` rows of ``width`` numbers, each holding about ``values`` numbers."""
    step = max(1, values // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def require(dataset: Dataset, *names: str) -> None:
    """Raise DoesNotFit unless the data has every one of these arrays."""
    missing = [name for name in names if name not in dataset.arrays]
    if missing:
        present = ", ".join(dataset.arrays) or "no arrays"
        raise DoesNotFit(f"the data has no {' or '.join(missing)}; it holds {present}")


def numbers(name: str, array: NDArray[Any]) -> NDArray[Any]:
    array = np.asarray(array)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{name} must hold real numbers, not values of dtype {array.dtype}")
    return array


def matrix(name: str, array: NDArray[Any], minus_infinity: bool = False) -> NDArray[Any]:
    """A finite, C-ordered table: float32 if that holds the dtype exactly, or else float64."""
    array = numbers(name, array)
    if array.ndim != 2 or array.size == 0:
        raise BadInput(f"{name} must have rows and columns, but its shape is {array.shape}")
    narrow = np.can_cast(array.dtype, np.float32)
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, dtype=np.float32 if narrow else np.float64)
    for block in blocks(len(array), array.shape[1], values=1 << 20):
        sound = array[block] < np.inf if minus_infinity else np.isfinite(array[block])
        if not sound.all():
            row, column = np.argwhere(~sound)[0] + (block.start, 0)
            value = "NaN" if np.isnan(array[row, column]) else array[row, column]
            raise BadInput(f"row {row} of {name} holds {value}, in column {column}")
    return array


def table(dataset: Dataset, name: str = "X") -> NDArray[Any]:
    """The data's table of features. A plain list of numbers is one feature."""
    require(dataset, name)
    array = np.asarray(dataset.arrays[name])
    return matrix(name, array[:, None] if array.ndim == 1 else array)


def class_numbers(name: str, array: NDArray[Any], rows: int) -> NDArray[np.int64]:
    """One whole number from 0 for each row."""
    array = np.atleast_1d(numbers(name, array))
    if array.shape not in ((rows,), (rows, 1)):
        raise BadInput(f"{name} must have one entry for each of {rows} rows, not {array.shape}")
    array = array.reshape(rows)
    values = array.astype(np.float64)
    sound = (values >= 0) & (values < 2**53) & (values == np.floor(values))
    if not sound.all():
        row = int(np.argmin(sound))
        raise BadInput(f"row {row} of {name} is {array[row]}, not a class number from 0")
    return values.astype(np.int64)


def sample_rows(rows: int, wanted: int | None, seed: int) -> tuple[Any, list[str]]:
    """An index that keeps ``wanted`` rows in their order, and the note that says so."""
    if wanted is None:
        return slice(None), []
    if wanted >= rows:
        return slice(None), [f"sample={wanted} keeps all {rows:,} rows"]
    kept = np.sort(np.random.default_rng(seed).choice(rows, wanted, replace=False))
    return kept, [f"sampled {wanted:,} of {rows:,} rows"]


def names(dataset: Dataset, *fields: str) -> dict[str, NDArray[Any]]:
    """Those of the data's lists of names that it has, as arrays for a report."""
    present = {field: getattr(dataset, field) for field in fields}
    return {field: np.array(words, dtype=str) for field, words in present.items() if len(words)}
