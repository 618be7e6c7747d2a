"""A cell's inputs: private copies of the host's files, and the check that they stay unchanged."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.output import Output
from bakeoff.worker.faults import Misconduct

Arrays = dict[str, NDArray[Any]]

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Inputs:
    """``files`` maps each array argument to an .npy file; the rest is as in ``Task``."""

    files: Mapping[str, str]
    by_row: Sequence[str]
    output_by_row: bool

    def load(self) -> Arrays:
        return {name: np.load(path) for name, path in self.files.items()}

    def require_unchanged(self, arrays: Arrays) -> None:
        """Raises Misconduct, naming the first element that the backend changed."""
        for name, array in arrays.items():
            original = np.load(self.files[name], mmap_mode="r")
            if (array.shape, array.dtype) != (original.shape, original.dtype):
                raise Misconduct(f"changed the shape or dtype of its input {name}")
            now, before = (each.reshape(-1).view(np.uint8) for each in (array, original))
            for start in range(0, len(now), _BLOCK):
                differs = now[start : start + _BLOCK] != before[start : start + _BLOCK]
                if differs.any():
                    flat = (start + int(differs.argmax())) // array.itemsize
                    index = np.unravel_index(flat, array.shape)
                    raise Misconduct(
                        f"changed its input: {name}[{', '.join(map(str, index))}] was "
                        f"{original[index]} and is now {array[index]}; work on a copy, with "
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
