"""Ctrl-C, SIGTERM and SIGHUP as an exception, so that finished trials are stored on the way."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_INSIST_EVERY = 0.05


class Stopped(BaseException):
    """A signal asked the command to end. Its one argument is the signal's number."""


@contextmanager
def stoppable() -> Iterator[None]:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _stop(number: int, frame: FrameType | None) -> None:
    # A second signal ends the process at once. That is safe: it is no worse than kill -9.
    signal.signal(number, lambda *_: os._exit(128 + number))
    signal.signal(signal.SIGALRM, lambda *_: _insist(number))
    signal.setitimer(signal.ITIMER_REAL, _INSIST_EVERY, _INSIST_EVERY)
    _insist(number)


def _insist(number: int) -> None:
    """Raise, unless the way out has begun. A finaliser or a C library may lose an exception."""
    error = sys.exception()
    while error is not None and not isinstance(error, Stopped):
        error = error.__context__
    if error is None:
        raise Stopped(number)
