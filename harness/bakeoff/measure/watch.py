"""Waiting for a process's answer, while watching its time, its memory and what it prints."""

from __future__ import annotations

import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import Limits
from bakeoff.store.trial import Status
from bakeoff.worker import family
from bakeoff.worker.channel import Channel, Message

_TICK = 0.05
# Listing a process's descendants costs a millisecond, so it is not done at every tick.
_CENSUS_EVERY = 0.25
_KEPT_BYTES = 4096
_SHOWN_LINES, _SHOWN_CHARACTERS = 8, 800
# With less than this left, the machine itself is in danger, whoever holds the rest.
_RESERVE_BYTES = 1 << 28


class Watch:
    """The host's end of one process. ``exit_code`` is asked once the process has gone."""

    def __init__(
        self,
        pid: int,
        connection: socket.socket,
        printed: int,
        limits: Limits,
        exit_code: Callable[[], int | None],
    ) -> None:
        connection.settimeout(limits.timeout)
        os.set_blocking(printed, False)
        self.channel = Channel(connection)
        self._pid = pid
        self._printed = printed
        self._limits = limits
        self._exit_code = exit_code
        self._tail = b""
        self._poll = select.poll()
        self._poll.register(connection, select.POLLIN)
        self._poll.register(printed, select.POLLIN)

    def ask(self, request: Message) -> tuple[Message, bytes]:
        with suppress(OSError):  # If it has died, waiting finds out how.
            self.channel.send(request)
        return self.wait()

    def wait(self) -> tuple[Message, bytes]:
        """The next answer. Raises Failure, and the caller must then end the process."""
        while True:
            self._await_message()
            try:
                message, payload = self.channel.receive()
            except (EOFError, OSError, ValueError):
                raise self._crash(self._exit_code()) from None
            if message["kind"] == "exit":
                raise self._crash(message["code"])
            if message["kind"] == "failed":
                raise self._failure(
                    Status(message["status"]), message["message"], message["missing"]
                )
            if message["kind"] != "beat":
                return message, payload

    def close(self) -> None:
        self.channel.close()
        os.close(self._printed)

    def _await_message(self) -> None:
        started = checked = counted = time.monotonic()
        members = [self._pid]
        while True:
            ready = dict(self._poll.poll(1000 * _TICK))
            if self._printed in ready and not self._read_printed():
                self._poll.unregister(self._printed)
            if self.channel.socket.fileno() in ready:
                return
            now = time.monotonic()
            if now - checked < _TICK:
                continue
            checked = now
            if now - counted > _CENSUS_EVERY:
                members, counted = [self._pid, *family.descendants(self._pid)], now
            # Its children may hold the channel open, so its death need not show there.
            if self._is_dead() and self.channel.socket.fileno() not in dict(self._poll.poll(0)):
                raise self._crash(self._exit_code())
            self._check_memory(members)
            if now - started > self._limits.timeout:
                limit = self._limits.timeout
                raise self._failure(Status.TIMEOUT, f"stopped at the timeout of {limit:g} s")

    def _is_dead(self) -> bool:
        try:
            return psutil.Process(self._pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _check_memory(self, members: list[int]) -> None:
        used = _memory(members, lambda process: process.memory_info().rss)
        if used > self._limits.memory and len(members) > 1 and family.LINUX:
            # Forked children share most of their pages; that is slow to count, but fair.
            used = _memory(members, lambda process: process.memory_full_info().pss)
        if used > self._limits.memory:
            limit = f"the memory limit of {self._limits.memory / 1e9:.3g} GB (--memory)"
            raise self._failure(Status.CRASHED, f"stopped at {limit}")
        if used > _RESERVE_BYTES and psutil.virtual_memory().available < _RESERVE_BYTES:
            message = f"stopped at {used / 1e9:.3g} GB, as the machine was running out of memory"
            raise self._failure(Status.CRASHED, message)

    def _read_printed(self) -> bytes:
        try:
            chunk = os.read(self._printed, 1 << 20)
        except BlockingIOError:
            return b""
        self._tail = (self._tail + chunk[-_KEPT_BYTES:])[-_KEPT_BYTES:]
        return chunk

    def _crash(self, code: int | None) -> Failure:
        if code is None:
            how = "its process was lost"
        elif code >= 0:
            how = f"its process left with exit code {code}, before it had answered"
        else:
            name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
            how = f"its process was killed by {name} ({signal.strsignal(-code)})"
        return self._failure(Status.CRASHED, how)

    def _failure(self, status: Status, message: str, missing: str | None = None) -> Failure:
        if status in (Status.ERROR, Status.CRASHED, Status.TIMEOUT):
            self._read_printed()
            lines = self._tail.decode(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
            if lines:
                message += ". It last printed:\n" + "\n".join(lines)[-_SHOWN_CHARACTERS:]
        return Failure(status, message, missing)


def _memory(pids: list[int], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            total += measure(psutil.Process(pid))
    return total
