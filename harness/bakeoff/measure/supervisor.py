"""Owns every process and temporary file of a command, and ends them all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import TracebackType

from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import Launch, Limits
from bakeoff.measure.parent import Introduction, Parent, Worker


class Supervisor:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.scratch = Path(tempfile.mkdtemp(prefix="bakeoff-")).resolve()
        self._parents: dict[Launch, Parent] = {}

    def __enter__(self) -> Supervisor:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for parent in self._parents.values():
            parent.dismiss()
        for parent in self._parents.values():
            parent.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def introduce(self, launches: Sequence[Launch]) -> list[Introduction]:
        """Import the plugins, as many at a time as there are cores. Nothing is timed meanwhile."""
        distinct = list(dict.fromkeys(launches))
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            introductions = dict(zip(distinct, pool.map(self._introduce, distinct), strict=True))
        finally:
            # After Ctrl-C, the threads end when their parents are dismissed.
            pool.shutdown(wait=False, cancel_futures=True)
        return [introductions[launch] for launch in launches]

    def worker(self, launch: Launch) -> Worker:
        """A fresh worker, from a new parent if a backend has killed the last. Raises Failure."""
        try:
            return self._fork(launch)
        except Failure:
            if self._introduce(launch).failure:
                raise
        self.retire(launch)
        return self._fork(launch)

    def retire(self, launch: Launch) -> None:
        """End a parent, so that the next worker comes from a new one."""
        if parent := self._parents.pop(launch, None):
            parent.close()

    def _fork(self, launch: Launch) -> Worker:
        if failure := self._introduce(launch).failure:
            raise Failure(failure.status, failure.message)
        return self._parents[launch].fork()

    def _introduce(self, launch: Launch) -> Introduction:
        if launch not in self._parents:
            self._parents[launch] = Parent(launch, self.limits, self.scratch)
        return self._parents[launch].introduce()
