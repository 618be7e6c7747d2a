"""A case made ready for its workers: the arrays on disk, once, and the judge at hand."""

from __future__ import annotations

import hashlib
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import dtype_to_descr

from bakeoff.measure.failure import Failure
from bakeoff.output import unpack
from bakeoff.store.trial import Status
from bakeoff.tasks.task import Problem, Task, Verdict
from bakeoff.worker.faults import failure_message
from bakeoff.worker.inputs import altered

_IDLE_STEP = 0.01
_MOST_IDLE_STEPS = 30


class Stage:
    """Holds the arrays only as maps of the files, so the caller can let go of ``problem``."""

    def __init__(self, task: Task, problem: Problem, scratch: Path) -> None:
        self.task = task
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._files: dict[str, tuple[str, int, Any, tuple[int, ...]]] = {}
        self._values: dict[str, Any] = {}
        mapped = {}
        for name, value in problem.arguments.items():
            if isinstance(value, np.ndarray):
                path = str(self._folder / f"{name}.npy")
                np.save(path, np.asarray(value, order="C"), allow_pickle=False)
                saved = np.load(path, mmap_mode="r")
                self._files[name] = path, saved.offset, dtype_to_descr(saved.dtype), saved.shape
                mapped[name] = np.asarray(saved)
            else:
                self._values[name] = value.item() if isinstance(value, np.generic) else value
        self.problem = replace(problem, arguments={**self._values, **mapped})
        self._by_row = [name for name in task.by_row if name in self._files]
        self._judge: Callable[[Any], Verdict] | None = None
        self._verdicts: dict[bytes, Verdict] = {}
        _wait_until_idle()

    def opening(self, threads: int, options: dict[str, Any]) -> dict[str, Any]:
        """The request that opens a worker's cell on this case."""
        by_row = self._by_row
        inputs = {"files": self._files, "by_row": by_row, "output_by_row": self.task.output_by_row}
        values = {**self._values, "threads": threads, "options": options}
        return {"kind": "open", "task": self.task.name, "inputs": inputs, "values": values}

    def judge(self, packed: bytes) -> Verdict:
        """Equal outputs are judged once. Raises Failure if the judge itself does."""
        key = hashlib.sha256(packed).digest()
        if key not in self._verdicts:
            with _judging():
                self._judge = self._judge or self.task.judge(self.problem)
                verdict = self._judge(unpack(packed))
                metrics = {name: float(value) for name, value in verdict.metrics.items()}
                self._verdicts[key] = replace(verdict, metrics=metrics)
        return self._verdicts[key]

    @property
    def can_be_stale(self) -> bool:
        """Whether an old answer would pass for rows in another order, as a mean or a tree does."""
        if not self._by_row:
            return False
        return not self.task.output_by_row or len(self.problem.arguments[self._by_row[0]]) == 1

    def fits_altered(self, packed: bytes) -> bool:
        """Whether the output is right for the altered problem as well."""
        problem = replace(self.problem, arguments=altered(self.problem.arguments, self._by_row))
        with _judging():
            return self.task.judge(problem)(unpack(packed)).ok

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def _judging() -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Exception as error:
        message = failure_message(error)["message"]
        raise Failure(Status.ERROR, f"the judge failed on this output: {message}") from error
    finally:
        _wait_until_idle()


_others_when_idle = 0.0


def _wait_until_idle() -> None:
    """OpenBLAS and OpenMP threads spin on after their work, which would disturb the next call."""
    global _others_when_idle
    for _ in range(_MOST_IDLE_STEPS):
        others = time.process_time() - time.thread_time()
        busy = others - _others_when_idle > _IDLE_STEP / 4
        _others_when_idle = others
        if not busy:
            return
        time.sleep(_IDLE_STEP)
