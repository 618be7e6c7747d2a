"""How far this process's resident memory rises during a call."""

from __future__ import annotations

import ctypes
import os
import threading

from bakeoff.worker.family import libc, read_proc
from bakeoff.worker.layout import GLIBC, allocate

# As the host set them, in measure/launch.py.
_ARENAS = int(os.environ.get("MALLOC_ARENA_MAX", 0))
_TRIM_THRESHOLD = int(os.environ.get("MALLOC_TRIM_THRESHOLD_", 0))
_M_TRIM_THRESHOLD = -1
# To free a block of 64 KiB or more is what makes glibc trim its arena.
_TRIMMING_BYTES = 1 << 17


def start_watching() -> int | None:
    """Reset the high-water mark and return it, in bytes. None where the system has none."""
    if GLIBC:  # Or the call would reuse freed pages and show no rise.
        libc.malloc_trim(0)
        if _ARENAS and not _never_had_threads():
            _trim_other_arenas()
    try:
        with open("/proc/self/clear_refs", "wb", buffering=0) as file:  # noqa: PTH123
            file.write(b"5")
    except OSError:
        return None
    return _high_water_mark()


def rise_since(start: int | None) -> int | None:
    return None if start is None else max(0, _high_water_mark() - start)


def _high_water_mark() -> int:
    # Not ru_maxrss, which a fork inherits and nothing resets.
    return 1024 * int(read_proc("self/status").partition(b"VmHWM:")[2].split(maxsplit=1)[0])


def _never_had_threads() -> bool:
    name = "__libc_single_threaded"  # From glibc 2.32.
    return hasattr(libc, name) and ctypes.c_bool.in_dll(libc, name).value


def _trim_other_arenas() -> None:
    """``malloc_trim`` leaves the free end of each thread's arena, of up to 64 MB, resident.

    Only a thread of that arena can reach it. New threads take the idle arenas first, and then are
    dealt to all of them in turn.
    """
    count = 2 * _ARENAS - 1
    together = threading.Barrier(count)

    def visit() -> None:
        libc.free(ctypes.c_void_p(allocate(_TRIMMING_BYTES)))
        together.wait()

    libc.mallopt(_M_TRIM_THRESHOLD, 0)
    visitors = [threading.Thread(target=visit, daemon=True) for _ in range(count)]
    for visitor in visitors:
        visitor.start()
    for visitor in visitors:
        visitor.join()
    libc.mallopt(_M_TRIM_THRESHOLD, _TRIM_THRESHOLD)
