"""Threads that share out jobs as they become free, and sleep rather than spin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from bakeoff import BadInput

T = TypeVar("T")

# Several jobs a thread, so that one on a busy core can take fewer than its share.
_JOBS_PER_THREAD = 4


class Team:
    """The calling thread and ``threads - 1`` helpers, which last until the ``with`` block ends."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown()

    def map(self, function: Callable[[T], Any], jobs: Sequence[T]) -> list[Any]:
        """``function(job)`` for each job. Jobs start in order."""
        if not self._pool or len(jobs) < 2:
            return [function(job) for job in jobs]
        results: list[Any] = [None] * len(jobs)
        waiting = iter(range(len(jobs)))

        def work() -> None:
            try:
                for index in waiting:
                    results[index] = function(jobs[index])
            finally:
                list(waiting)  # After an error or Ctrl-C, leave nothing for the others to start.

        helpers = [self._pool.submit(work) for _ in range(min(self.threads, len(jobs)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():  # One that has not woken yet is not worth waiting for.
                helper.result()
        return results

    def spans(self, count: int) -> list[tuple[int, int]]:
        """``range(count)`` cut into (start, stop) pairs, one for each job."""
        return spans(count, self.threads * _JOBS_PER_THREAD if self._pool else 1)


def spans(count: int, pieces: int) -> list[tuple[int, int]]:
    """``range(count)`` cut into at most ``pieces`` (start, stop) pairs."""
    pieces = min(count, pieces)
    return [(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def useful_threads(threads: int, work: int, least: int) -> int:
    """How many of ``threads`` can each be given ``least`` work, enough to repay waking it."""
    if threads < 1:
        raise BadInput(f"threads must be at least 1, not {threads}")
    return 1 if work < 2 * least else min(threads, work // least)
