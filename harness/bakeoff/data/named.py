"""Arrays given by name: a hook's own arguments, whose values are passed on as they are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.data.labels import class_numbers, numbered_classes
from bakeoff.data.memory import dense, require_memory
from bakeoff.errors import BadInput, unknown

_FLOATS = ("float32", "float64")
_TABLES = ("X", "X_test")
_DISTRIBUTIONS = ("p", "q", "logits")
_LABELS = {"y": "X", "y_test": "X_test"}
_CLASS_NUMBERS = (*_LABELS, "target")
_ALWAYS_FLOAT = (*_TABLES, *_DISTRIBUTIONS, "init")
# Larger labels are codes, such as years, and would give backends a mostly empty table of counts.
_HIGHEST_CLASS_NUMBER = 255


def from_named(given: Mapping[str, Any], notes: Sequence[str] = ()) -> Dataset:
    """A data set from arrays or nested lists. The key "dtype" sets the floating arrays' type."""
    dtype = str(given["dtype"]).strip().lower() if "dtype" in given else None
    if dtype is not None and dtype not in _FLOATS:
        raise unknown("dtype", dtype, _FLOATS)
    arrays = {name: _array(name, value, dtype) for name, value in given.items() if name != "dtype"}
    if not arrays:
        raise BadInput("the data holds no arrays")
    _check_shapes(arrays)
    labels = {name: arrays[name] for name in _LABELS if name in arrays}
    if not labels:
        return Dataset(arrays, notes=notes)
    joined = np.concatenate(list(labels.values()))
    if joined.dtype.kind == "i" and joined.min() >= 0 and joined.max() <= _HIGHEST_CLASS_NUMBER:
        return Dataset(arrays, class_names=numbered_classes(joined.max() + 1), notes=notes)
    y, class_names = class_numbers(joined)
    ends = np.cumsum([len(part) for part in labels.values()])
    arrays.update(zip(labels, np.split(y, ends[:-1]), strict=True))
    if not np.array_equal(y, joined):
        notes = [*notes, "The labels in y were numbered from 0, in sorted order."]
    return Dataset(arrays, class_names=class_names, notes=notes)


def _array(name: str, value: Any, dtype: str | None) -> NDArray[Any]:
    value = dense(value)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise BadInput(f"the rows of {name} differ in length") from error
    if array.size == 0:
        raise BadInput(f"{name} is empty")
    if name in _CLASS_NUMBERS:
        return _labels(name, array)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{name} must hold only real numbers, but its dtype is {array.dtype}")
    if name in _ALWAYS_FLOAT or array.dtype.kind == "f":
        dtype = dtype or ("float32" if array.dtype.name in ("float16", "float32") else "float64")
        require_memory(array.size * np.dtype(dtype).itemsize, f"{name} as {dtype}")
        array = np.asarray(array, dtype=dtype, order="C")
    if name in _DISTRIBUTIONS and array.ndim == 1:
        return array[np.newaxis]
    if name in _TABLES and array.ndim > 0:
        return array.reshape(len(array), -1)
    return array


def _labels(name: str, array: NDArray[Any]) -> NDArray[Any]:
    array = np.atleast_1d(array)
    if array.size != len(array):
        raise BadInput(f"{name} must hold one label a row, but its shape is {array.shape}")
    array = array.ravel()
    if array.dtype.kind in "OSU" and name in _LABELS:
        absent = [label is None or label != label for label in array.tolist()]
        if any(absent):
            raise BadInput(f"{name} has no label in row {absent.index(True)} (counted from 0)")
        return array.astype(str)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{name} must hold class numbers, but its dtype is {array.dtype}")
    whole = np.isfinite(array) & (array == np.floor(array.astype(np.float64)))
    if not whole.all():
        row = int(np.argmin(whole))
        raise BadInput(
            f"{name} must hold class numbers, but row {row} (counted from 0) is {array[row]}"
        )
    return array.astype(np.int64)


def _check_shapes(arrays: Mapping[str, NDArray[Any]]) -> None:
    for name in _TABLES:
        if name in arrays and arrays[name].ndim == 0:
            raise BadInput(f"{name} must be a table, not a single number")
    for labels, table in _LABELS.items():
        if labels in arrays and table in arrays and len(arrays[labels]) != len(arrays[table]):
            raise BadInput(
                f"{table} has {len(arrays[table]):,} rows, "
                f"but {labels} has {len(arrays[labels]):,} labels"
            )
    widths = [arrays[name].shape[1] for name in _TABLES if name in arrays]
    if len(set(widths)) > 1:
        raise BadInput(f"X has {widths[0]:,} columns, but X_test has {widths[1]:,}")
