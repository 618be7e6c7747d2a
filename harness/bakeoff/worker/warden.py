"""The process that outlives the host just long enough to end everything a backend started.

It runs none of the backend's code, so nothing can make it hang. Its standard input is a pipe from
the host, which closes however the host ends, ``kill -9`` included.
"""

from __future__ import annotations

import os
import signal
import threading
from contextlib import suppress
from typing import Any, NoReturn

from bakeoff.worker import family
from bakeoff.worker.channel import Channel

DISMISSED = b"."


def guard(settings: dict[str, Any]) -> NoReturn:
    family.adopt_orphans()
    channel = Channel.inherited(settings["channel"])
    parent = os.fork()
    if parent == 0:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        from bakeoff.worker.parent import serve_parent

        serve_parent(channel, settings)

    watcher = threading.Thread(target=_watch_host, args=(settings["scratch"],))
    watcher.start()
    code = os.waitstatus_to_exitcode(os.waitpid(parent, 0)[1])
    family.end_descendants()
    with suppress(OSError):
        channel.send({"kind": "exit", "code": code})
    watcher.join()
    os._exit(0)


def _watch_host(scratch: str) -> None:
    dismissed = os.read(0, 1) == DISMISSED
    for pid in family.descendants(os.getpid()):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
    if not dismissed:
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)
