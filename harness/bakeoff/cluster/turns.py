"""Which machine this is, and the locks by which its processes take turns."""

from __future__ import annotations

import fcntl
import hashlib
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# Containers on one machine have their own host names, but share this as they share the cores.
_BOOT = Path("/proc/sys/kernel/random/boot_id")
# Not TMPDIR, which batch systems set for each job.
_LOCKS = Path("/tmp")


def this_host() -> str:
    """The same for every process on the machine. It is never stored."""
    name = os.environ.get("BAKEOFF_HOST")
    name = name or (_BOOT.read_text() if _BOOT.exists() else socket.gethostname())
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


@contextmanager
def whole_host() -> Iterator[None]:
    """Held for a whole case, so that only one case's inputs and processes are on the machine."""
    with _locked("case"):
        yield


@contextmanager
def turn() -> Iterator[None]:
    """Held for a trial, and for any other work that would disturb one."""
    with ExitStack() as held:
        # flock has no queue: without one, whoever lets go would take the turn straight back.
        with _locked("queue"):
            held.enter_context(_locked("turn"))
        yield


@contextmanager
def _locked(name: str) -> Iterator[None]:
    """The lock ends with the process, however that ends. A folder, so that any user can open it."""
    path = _LOCKS / f"bakeoff-{this_host()}.{name}"
    with suppress(FileExistsError):
        path.mkdir()
        path.chmod(0o755)
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
