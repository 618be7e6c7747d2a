"""What a hook returned, as plain arrays that can be sent, judged and stored without pickle."""

from __future__ import annotations

import io
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Output = NDArray[Any] | dict[str, NDArray[Any]]

_WHOLE = "_"


class NotNumbers(Exception):
    """The hook returned something that no judge could accept."""


def to_output(value: Any) -> Output:
    """One array for a number or an array-like; named arrays for a Tree, tuple or dict of them."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, tuple) and not all(np.isscalar(item) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        return {str(name): _numbers(item, f" as {name!r}") for name, item in value.items()}
    return _numbers(value, "")


def _numbers(value: Any, where: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except Exception as error:
        kind = type(value).__name__
        raise NotNumbers(f"returned a {kind}{where} that is not an array: {error}") from error
    if array.dtype.kind in "biuf":
        return array
    if isinstance(value, np.ndarray):
        raise NotNumbers(f"returned an array of dtype {value.dtype}{where}, not of real numbers")
    kind = "" if value is None else f"the {type(value).__name__} "
    raise NotNumbers(f"returned {kind}{reprlib.repr(value)}{where}, not numbers")


def pack(output: Output) -> bytes:
    """A sequence of .npy records: the names, then each array. Equal outputs give equal bytes."""
    arrays = output if isinstance(output, dict) else {_WHOLE: output}
    stream = io.BytesIO()
    for array in (np.array(list(arrays), dtype=str), *arrays.values()):
        np.save(stream, np.asarray(array, order="C"), allow_pickle=False)
    return stream.getvalue()


def unpack(packed: bytes) -> Output:
    """The inverse of ``pack``."""
    stream = io.BytesIO(packed)
    names = np.load(stream, allow_pickle=False).tolist()
    arrays: dict[str, NDArray[Any]] = {name: np.load(stream, allow_pickle=False) for name in names}
    return arrays[_WHOLE] if names == [_WHOLE] else arrays
