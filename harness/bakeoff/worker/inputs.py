"""A cell's inputs: private copies of the host's files, and the check that they stay unchanged."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype
from numpy.typing import NDArray

from bakeoff.output import Output
from bakeoff.worker.faults import Misconduct

Arrays = dict[str, NDArray[Any]]

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Inputs:
    """``files`` maps each array argument to its file, the offset of its bytes there, its dtype and
    its shape: to parse an .npy header takes a new fork longer than a small call. The rest is as in
    ``Task``."""

    files: Mapping[str, tuple[str, int, Any, Sequence[int]]]
    by_row: Sequence[str]
    output_by_row: bool

    def load(self) -> Arrays:
        arrays = {}
        for name, (path, offset, dtype, shape) in self.files.items():
            arrays[name] = np.empty(shape, descr_to_dtype(dtype))
            with open(path, "rb") as file:  # noqa: PTH123
                file.seek(offset)
                file.readinto(_bytes(arrays[name]).data)
        return arrays

    def require_unchanged(self, arrays: Arrays) -> None:
        """Raises Misconduct, naming the first element that the backend changed."""
        for name, array in arrays.items():
            path, offset, dtype, shape = self.files[name]
            if (array.shape, array.dtype) != (tuple(shape), descr_to_dtype(dtype)):
                raise Misconduct(f"changed the shape or dtype of its input {name}")
            now = _bytes(array)
            with open(path, "rb") as file:  # noqa: PTH123
                file.seek(offset)
                for start in range(0, len(now), _BLOCK):
                    block = now[start : start + _BLOCK]
                    if (before := file.read(len(block))) != block.tobytes():
                        changed = int((np.frombuffer(before, np.uint8) != block).argmax())
                        index = np.unravel_index((start + changed) // array.itemsize, array.shape)
                        was = np.load(path, mmap_mode="r")[index]
                        raise Misconduct(
                            f"changed its input: {name}[{', '.join(map(str, index))}] was {was} "
                            f"and is now {array[index]}; work on a copy, with "
                            f"timed(function, setup=lambda: ({name}.copy(),))"
                        )

    def unseen_shifts(self, arrays: Arrays, count: int) -> list[int]:
        """Up to ``count`` different shifts. Unseeded: a cache on disk may know an earlier run's."""
        if not self.by_row:
            return []
        first = arrays[self.by_row[0]]
        shifts = range(1, first.shape[0 if self.has_rows(arrays) else -1])
        return random.SystemRandom().sample(shifts, min(count, len(shifts)))

    def has_rows(self, arrays: Arrays) -> bool:
        return len(arrays[self.by_row[0]]) > 1

    def rolled(self, arrays: Arrays, shift: int) -> Arrays:
        """Other bytes, for the same work: rolling, unlike shuffling, keeps sorted data sorted.

        A single row has its columns rolled, which may change the answer.
        """
        axis = 0 if self.has_rows(arrays) else -1
        return {**arrays, **{name: np.roll(arrays[name], shift, axis) for name in self.by_row}}

    def unrolled(self, output: Output, shift: int) -> Output:
        """The output for rolled rows, as an answer to the original problem."""
        if not self.output_by_row:
            return output
        if isinstance(output, dict):
            return {name: np.roll(np.atleast_1d(part), -shift, 0) for name, part in output.items()}
        return np.roll(np.atleast_1d(output), -shift, 0)


def altered(arrays: Mapping[str, Any], by_row: Sequence[str]) -> dict[str, Any]:
    """A sound problem of the same shape with another answer: half of the rows, each twice.

    A single row has its columns rolled.
    """
    rows = len(arrays[by_row[0]])
    if rows == 1:
        return {**arrays, **{name: np.roll(arrays[name], 1, -1) for name in by_row}}
    return {**arrays, **{name: arrays[name][np.arange(rows) // 2 * 2] for name in by_row}}


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)
