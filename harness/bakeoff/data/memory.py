"""The limit on a data set's size, checked before the memory is asked for."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from bakeoff.errors import BadInput

# A run holds the data in the harness, in a worker, and as the hook's private copy, and the backend
# and the judge still need room to work.
_COPIES = 4
# While it is parsed, text is held as bytes, as a string, and as cells.
COPIES_OF_TEXT = 3
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit() -> int:
    """The most bytes that one data set may take."""
    import psutil

    total = psutil.virtual_memory().total
    if _CONTAINER_LIMIT.exists() and (allowed := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        total = min(total, int(allowed))
    return total // _COPIES


def require_memory(size: float, what: str, remedy: str = "Use fewer rows or columns.") -> None:
    """Raise BadInput if ``size`` bytes, needed for ``what``, are past the limit."""
    limit = memory_limit()
    if size > limit:
        raise BadInput(
            f"{what} would take {_readable(size)}; the limit is {_readable(limit)}, "
            f"a quarter of this machine's memory. {remedy}"
        )


def dense(value: Any) -> Any:
    """A SciPy sparse matrix as an array, if that fits. Anything else is returned as it is."""
    if not hasattr(value, "toarray"):
        return value
    shape = " × ".join(f"{length:,}" for length in value.shape)
    require_memory(math.prod(value.shape) * value.dtype.itemsize, f"{shape} numbers, zeros too,")
    return value.toarray()


def _readable(size: float) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:,.1f} MiB"
