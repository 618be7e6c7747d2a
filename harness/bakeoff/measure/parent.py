"""The host's handles on a warm parent and on the workers that it forks."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import Launch, Limits
from bakeoff.measure.watch import Watch
from bakeoff.plugins.outline import Outline
from bakeoff.store.trial import Status
from bakeoff.worker.channel import Message
from bakeoff.worker.warden import DISMISSED


@dataclass(frozen=True)
class Introduction:
    """What came of importing a plugin. A failed probe leaves a description and a failure."""

    outline: Outline
    description: Mapping[str, Any] | None
    failure: Failure | None


class Parent:
    """A process that has imported one plugin. It starts at once; ``introduce`` waits for it."""

    def __init__(self, launch: Launch, limits: Limits, scratch: Path) -> None:
        self.limits = limits
        self.closed = False
        self._introduction: Introduction | None = None
        ours, theirs = socket.socketpair()
        printed, printing = os.pipe()
        with theirs, os.fdopen(printing, "wb") as stream:
            self._warden = subprocess.Popen(
                launch.command(theirs.fileno(), scratch),
                env=launch.variables(),
                stdin=subprocess.PIPE,
                stdout=stream,
                stderr=stream,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the host, which then ends the rest.
                bufsize=0,
            )
        self._watch = Watch(self._warden.pid, ours, printed, limits, self._warden.poll)

    def introduce(self) -> Introduction:
        """Wait for the import, and run the plugin's ``probe`` hook in a worker."""
        if self._introduction is None:
            outline, description, failure = Outline(), None, None
            try:
                sketch = self._watch.wait()[0]
                outline = Outline(sketch["name"], sketch["requires"], sketch["hooks"])
                description = self._watch.wait()[0]
                if any(hook["name"] == "probe" for hook in description["hooks"]):
                    self._probe()
            except Failure as raised:
                failure = raised
                if description is None and raised.status is not Status.UNAVAILABLE:
                    failure = Failure(raised.status, f"at import: {raised.message}")
                self.dismiss()
            self._introduction = Introduction(outline, description, failure)
        return self._introduction

    def fork(self) -> Worker:
        """A new worker. Raises Failure if this parent has died."""
        ours, theirs = socket.socketpair()
        printed, printing = os.pipe()
        try:
            with suppress(OSError):
                self._watch.channel.send({"kind": "fork"})
                self._watch.channel.send_descriptors([theirs.fileno(), printing])
            pid = self._watch.wait()[0]["pid"]
        except Failure:
            ours.close()
            os.close(printed)
            self.dismiss()
            raise
        finally:
            theirs.close()
            os.close(printing)
        return Worker(self, pid, ours, printed)

    def reap(self, pid: int) -> int | None:
        """Kill a worker and all that it started; returns its exit code, if that can be had."""
        if self.closed:
            return None
        try:
            return int(self._watch.ask({"kind": "reap", "pid": pid})[0]["code"])
        except Failure:
            self.dismiss()
            return None

    def dismiss(self) -> None:
        """Tell the warden to kill everything below it."""
        if not self.closed:
            self.closed = True
            assert self._warden.stdin is not None
            with suppress(OSError), self._warden.stdin as lifeline:
                lifeline.write(DISMISSED)

    def close(self) -> None:
        """Dismiss the warden, and wait until it has done so."""
        self.dismiss()
        self._warden.wait()
        self._watch.close()

    def _probe(self) -> None:
        worker = self.fork()
        try:
            worker.ask({"kind": "probe"})
        except Failure as failure:
            if failure.status is Status.CRASHED:  # How some GPU libraries say "no GPU".
                raise Failure(Status.UNAVAILABLE, f"in probe(): {failure.message}") from None
            raise
        finally:
            worker.close()


class Worker:
    """One cell's process. It is stopped between requests, so its threads cannot spin meanwhile."""

    def __init__(self, parent: Parent, pid: int, connection: socket.socket, printed: int) -> None:
        self.pid = pid
        self._parent = parent
        self._reaped = False
        self._watch = Watch(pid, connection, printed, parent.limits, self._reap)

    def ask(self, request: Message) -> tuple[Message, bytes]:
        """Raises Failure, after which the worker is good only for ``close``."""
        self._signal(signal.SIGCONT)
        answer = self._watch.ask(request)
        self._signal(signal.SIGSTOP)
        return answer

    def kill(self) -> None:
        """A process takes milliseconds to die. This starts that, and ``close`` waits for it."""
        if not self._reaped:
            self._signal(signal.SIGKILL)

    def close(self) -> None:
        self._reap()
        self._watch.close()

    def _reap(self) -> int | None:
        if self._reaped:
            return None
        self._reaped = True
        return self._parent.reap(self.pid)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)
