"""How far this process's resident memory rises during a call."""

from __future__ import annotations

from pathlib import Path

from bakeoff.worker.family import libc


def start_watching() -> int | None:
    """Reset the high-water mark and return it, in bytes. None where the system has none."""
    if hasattr(libc, "malloc_trim"):  # Or the call would reuse freed pages and show no rise.
        libc.malloc_trim(0)
    try:
        Path("/proc/self/clear_refs").write_bytes(b"5")
    except OSError:
        return None
    return _high_water_mark()


def rise_since(start: int | None) -> int | None:
    return None if start is None else max(0, _high_water_mark() - start)


def _high_water_mark() -> int:
    # Not ru_maxrss, which a fork inherits and nothing resets.
    status = Path("/proc/self/status").read_bytes()
    return 1024 * int(status.partition(b"VmHWM:")[2].split(maxsplit=1)[0])
