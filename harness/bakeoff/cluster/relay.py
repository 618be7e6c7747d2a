"""What runs inside a Dask worker: it hands sealed messages to an agent, and waits.

The measuring is kept out of the Dask worker, which outlives the run. There, an edited plugin would
stay imported as it was, and a judge would count against the worker's memory and stall its
heartbeat. This module imports nothing heavy, since the scheduler imports it too.
"""

from __future__ import annotations

import select
import socket
import subprocess
import sys
import threading
from collections.abc import Collection
from importlib.metadata import version

from distributed import Status, get_worker

from bakeoff.cluster.turns import this_host
from bakeoff.contract import PROJECT
from bakeoff.worker.channel import Channel

# An agent keeps its backends imported between cases. If its client has died, this ends it.
IDLE_SECONDS = 60.0
_TICK = 0.5

_idle: dict[str, tuple[Agent, threading.Timer]] = {}


class Agent:
    """The Dask worker's handle on an agent, which ends when its standard input closes."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "bakeoff.cluster.agent", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # So that it is left to tidy up if the worker is killed.
            )
        self._channel = Channel(ours)

    def ask(self, payload: bytes = b"") -> bytes:
        """Raises RuntimeError if the agent fails or dies, or if Dask cancels the task."""
        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        poll = select.poll()
        poll.register(self._channel.socket, select.POLLIN)
        try:
            self._channel.send({}, payload)
            while not poll.poll(1000 * _TICK):
                # Dask cannot stop a running task; it only marks it.
                if task.state == "cancelled" or worker.status in (Status.closing, Status.closed):
                    raise RuntimeError("nobody is waiting for this case any more")
            message, answer = self._channel.receive()
        except (EOFError, OSError):
            raise RuntimeError("the process that was measuring it died") from None
        if "error" in message:
            raise RuntimeError(message["error"])
        return answer

    def close(self) -> None:
        self._process.communicate()
        self._channel.close()


def identify() -> tuple[str, str]:
    """The worker's host, and its version of bakeoff."""
    return this_host(), version(PROJECT)


def carry(run: str, brief: bytes, order: bytes, hosts: Collection[str]) -> bytes | None:
    """The agent's answer to ``order``, or None if Dask has moved it to a host not in ``hosts``."""
    if this_host() not in hosts:
        return None
    briefed = _wake(run)
    agent = briefed or Agent()
    try:
        agent.ask()  # Answered when the host is free. Even the copying waits until then.
        if not briefed:
            agent.ask(brief)
        answer = agent.ask(order)
    except BaseException:
        agent.close()
        raise
    timer = threading.Timer(IDLE_SECONDS, dismiss, [run])
    timer.daemon = True
    if _idle.setdefault(run, (agent, timer))[0] is agent:
        timer.start()
    else:  # A retried case came to this worker while it had another.
        agent.close()
    return answer


def dismiss(run: str) -> None:
    if agent := _wake(run):
        agent.close()


def _wake(run: str) -> Agent | None:
    if found := _idle.pop(run, None):
        found[1].cancel()
        return found[0]
    return None
