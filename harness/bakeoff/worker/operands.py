"""What a hook gave its timed function: its inputs in another form, or work already done on them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.worker.inputs import Arrays
from bakeoff.worker.timer import Subject

_SAMPLED = 8
_MOST_ITEMS = 16
_DEEPEST = 4


def only_computed(subject: Subject, inputs: Arrays) -> bool:
    """Whether it gets new numbers and no converted input, so that no conversion was paid for.

    An array inside a library's own object is not seen, and counts as neither.
    """
    given = [subject.function, subject.setup() if subject.setup else ()]
    rows = min((len(array) for array in inputs.values() if array.ndim), default=1)
    made = [
        array
        for array in _arrays_in(given, _DEEPEST)
        if array.size >= max(rows, 1)
        and array.dtype.kind in "biuf"
        and not any(np.may_share_memory(array, each) for each in inputs.values())
    ]
    return bool(made) and not any(_is_converted(array, inputs) for array in made)


def _arrays_in(value: Any, depth: int) -> Iterator[NDArray[Any]]:
    if isinstance(value, np.ndarray):
        yield value
    elif hasattr(type(value), "__dlpack__"):
        with suppress(Exception):  # On a device, say.
            yield np.from_dlpack(value)
    elif depth:
        for part in _parts(value)[:_MOST_ITEMS]:
            yield from _arrays_in(part, depth - 1)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, (tuple, list)):
        return list(value[:_MOST_ITEMS])
    parts = list(getattr(value, "__defaults__", None) or ())
    for cell in getattr(value, "__closure__", None) or ():
        with suppress(ValueError):  # Not yet assigned.
            parts.append(cell.cell_contents)
    return parts


def _is_converted(array: NDArray[Any], inputs: Arrays) -> bool:
    sample = array.flat[np.linspace(0, array.size - 1, _SAMPLED).astype(int)]
    with np.errstate(all="ignore"):
        # Cast to whole numbers, fractions would match any array of zeros.
        casts = [
            each.astype(array.dtype, copy=False) if array.dtype.kind == "f" else each
            for each in inputs.values()
        ]
    return all(any((cast == value).any() for cast in casts) for value in sample)
