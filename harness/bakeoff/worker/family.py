"""A process's descendants: finding them, counting their CPU time, and ending them."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress

LINUX = sys.platform == "linux"
libc = ctypes.CDLL(None)

_PR_SET_CHILD_SUBREAPER = 36


def read_proc(path: str) -> bytes:
    """A small file under /proc. In a new fork, pathlib would take longer than a small call."""
    descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 14)
    finally:
        os.close(descriptor)


def adopt_orphans() -> None:
    """Have descendants that lose their parent, daemons too, become this process's children."""
    if LINUX:
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants(pid: int, spare: Collection[int] = ()) -> list[int]:
    """Everything below ``pid``, except the branches that start in ``spare``."""
    children: dict[int, list[int]] = {}
    for child, parent in _parents().items():
        children.setdefault(parent, []).append(child)
    found = [pid]
    for member in found:
        found += [child for child in children.pop(member, ()) if child not in spare]
    return found[1:]


def end_descendants(spare: Collection[int] = ()) -> None:
    """Kill and reap them, again and again, since one may fork while the others are killed."""
    while _has_children() and (doomed := descendants(os.getpid(), spare)):
        for pid in doomed:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
        if not LINUX:  # Orphans do not come back to us there.
            return


def children_cpu_seconds() -> float:
    """CPU time used so far by this process's descendants: dead ones, and on Linux live ones."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    if LINUX and _has_children():
        for pid in descendants(os.getpid()):
            with suppress(OSError):
                seconds += time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.
    return seconds


def _has_children() -> bool:
    if not LINUX:
        return True
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _parents() -> dict[int, int]:
    if not LINUX:
        with os.popen("ps -A -o pid= -o ppid=") as listing:
            return {int(pid): int(parent) for pid, parent in map(str.split, listing)}
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - once for each cell
        with suppress(OSError):
            parents[int(name)] = int(read_proc(f"{name}/stat").rpartition(b")")[2].split()[1])
    return parents
