"""How a backend's processes are started, and the limits that they run under."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from bakeoff.plan.request import TIMEOUT
from bakeoff.store.machine import total_memory

_BOOT = Path(__file__).parents[1] / "worker" / "boot.py"
_LENT = ("bakeoff", "bakeoff_backends", "pluggy")
_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "POLARS_MAX_THREADS",
)
# Left alone, glibc moves both thresholds as a process runs, and a call's time with them. These are
# where they settle in a long-lived program; trimming is put off so that no lap pays for it.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(1 << 25), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


def default_memory_limit() -> int:
    return total_memory() // 2


@dataclass(frozen=True)
class Limits:
    """Seconds for one import or one call of a hook, and resident bytes for one cell."""

    timeout: float = TIMEOUT.default
    memory: int = field(default_factory=default_memory_limit)

    @classmethod
    def of(cls, timeout: float, gigabytes: float | None) -> Limits:
        return cls(timeout) if gigabytes is None else cls(timeout, int(gigabytes * 1e9))


@dataclass(frozen=True)
class Environment:
    """Somewhere that a backend runs. ``where`` is what follows the @ in its name."""

    where: str = ""
    python: str = sys.executable


HERE = Environment()


@dataclass(frozen=True)
class Launch:
    """All that tells one warm parent from another. ``path`` goes at the front of ``sys.path``.

    Libraries read their thread count at import, so each count has a parent of its own.
    """

    target: str
    threads: int = 1
    environment: Environment = HERE
    path: tuple[str, ...] = ()

    def command(self, channel: int, scratch: Path) -> list[str]:
        settings = {
            "role": "warden",
            "boot": str(_BOOT),
            "folder": str(Path.cwd()),
            "target": self.target,
            "path": self.path,
            "lent": {name: _folder_above(name) for name in _LENT},
            "channel": channel,
            "scratch": str(scratch),
        }
        return [self.environment.python, str(_BOOT), json.dumps(settings)]

    def variables(self) -> dict[str, str]:
        return {**os.environ, **dict.fromkeys(_THREAD_POOLS, str(self.threads)), **_ALLOCATOR}


def _folder_above(package: str) -> str:
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    return str(Path(spec.origin).parents[1])
