"""Sharing out many short jobs among threads, without leaving compiled code.

Waking a thread takes about as long as an iteration of a small t-SNE. So threads stay awake and
take numbered tickets. No thread has to turn up: one that has lost its core holds up the others
only if it is in the middle of a job, and then they sleep, which frees a core for it.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline
from bakeoff_backends.numba.team import Team
from bakeoff_backends.numba.vectors.code import Code, emits, primitive

# mypy: disable-error-code="untyped-decorator"

NONE = -1
_TAKEN, _DONE = 0, 16  # A board's counters, in cache lines of their own.
_LOOKS = 20_000  # Some tens of microseconds.
# A thread that stalls again soon after a nap is short of a core, so it stays away twice as long.
_SHORTEST_NAP, _LONGEST_NAP, _SOON = 2e-4, 8e-3, 4e-3  # Seconds.


def share_out(team: Team, tickets: int, batch: int, work: Callable[[Array, int], None]) -> None:
    """Have every thread call ``work(board, limit)`` until all ``tickets`` are done.

    ``work`` does the jobs that ``take`` gives it, and calls ``finish`` after each. It comes back at
    least once a ``batch``, because only Python can notice Ctrl-C.
    """
    board = np.zeros(2 * _DONE, np.int64)

    def serve(_: int) -> None:
        nap = _SHORTEST_NAP
        try:
            while (taken := int(board[_TAKEN])) < tickets:
                limit, started = min(taken + batch, tickets), time.perf_counter()
                work(board, limit)
                if board[_TAKEN] < limit:
                    again = time.perf_counter() - started < _SOON
                    nap = min(2 * nap, _LONGEST_NAP) if again else _SHORTEST_NAP
                    time.sleep(nap)
        finally:
            board[_TAKEN] = tickets

    team.map(serve, range(team.threads))


@inline
def take(board: Array, limit: int, follows: Array) -> int:
    """The next ticket below ``limit``, or NONE if there is none or it is slow to come free.

    Jobs repeat in rounds. Job j of a round waits for earlier rounds and its first ``follows[j]``.
    """
    for _ in range(_LOOKS):
        ticket: int = _read(board, _TAKEN)
        if ticket >= limit:
            break
        job = ticket % len(follows)
        if _read(board, _DONE) >= ticket - job + follows[job] and _claim(board, _TAKEN, ticket):
            return ticket
    return NONE


@inline
def finish(board: Array) -> None:
    """Count a job as done, and show what it wrote to the threads that wait for it."""
    _increment(board, _DONE)


def _counter(code: Code) -> Any:
    return code.builder.gep(code.data(0), [code.values[1]])


@primitive
def _read(_: Any, board: Any, at: Any) -> Any:
    return emits(
        types.int64(board, types.intp),
        lambda code: code.builder.load_atomic(_counter(code), "acquire", 8),
    )


@primitive
def _increment(_: Any, board: Any, at: Any) -> Any:
    return emits(
        types.int64(board, types.intp),
        lambda code: code.builder.atomic_rmw(
            "add", _counter(code), code.llvm(types.int64)(1), "acq_rel"
        ),
    )


@primitive
def _claim(_: Any, board: Any, at: Any, expected: Any) -> Any:
    """Add one to a counter if it still holds ``expected``, and say whether it did."""

    def emit(code: Code) -> Any:
        old = code.values[2]
        new = code.builder.add(old, old.type(1))
        swap = code.builder.cmpxchg(_counter(code), old, new, "acq_rel", "acquire")
        return code.builder.extract_value(swap, 1)

    return emits(types.boolean(board, types.intp, types.int64), emit)
