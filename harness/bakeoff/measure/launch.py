"""How a backend's processes are started, and the limits that they run under."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path

from bakeoff.plan.request import TIMEOUT
from bakeoff.store.machine import total_memory
from bakeoff.worker.redirection import Redirection

_BOOT = Path(__file__).parents[1] / "worker" / "boot.py"
# Workers take these from the host, wherever they run.
HARNESS = ("bakeoff", "pluggy")
_SHIPPED = "bakeoff_backends"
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
    """Somewhere that a backend runs. ``where`` is what follows the @ in its name.

    The packages in the folders ``front`` take the place of installed ones. ``spare`` pairs a
    package with the host's folder that it is taken from if this interpreter has none.
    ``versions`` pairs names with what to store in place of the versions that workers find.
    """

    where: str = ""
    python: str = sys.executable
    front: tuple[str, ...] = ()
    spare: tuple[tuple[str, str], ...] = ()
    redirection: Redirection | None = None
    versions: tuple[tuple[str, str], ...] = ()

    def settings(self) -> dict[str, object]:
        """For ``worker/boot.py``."""
        # In bakeoff's own repository, the shipped backends are a revision's code like any other.
        lent = HARNESS if self.redirection else (*HARNESS, _SHIPPED)
        return {
            "lent": {name: folder_above(name) for name in lent},
            "front": self.front,
            "spare": dict(self.spare),
            "redirection": self.redirection and asdict(self.redirection),
        }


HERE = Environment()


@dataclass(frozen=True)
class Launch:
    """All that tells one warm parent from another. ``path`` goes at the front of ``sys.path``.

    Libraries read their thread count at import, so each count has a parent of its own.
    ``aligned`` gives a slower import, whose arrays start at the same place in every process.
    """

    target: str
    threads: int = 1
    environment: Environment = HERE
    path: tuple[str, ...] = ()
    aligned: bool = False

    def command(self, channel: int, scratch: Path) -> list[str]:
        settings = {
            "role": "warden",
            "boot": str(_BOOT),
            "folder": str(Path.cwd()),
            "target": self.target,
            "path": self.path,
            "aligned": self.aligned,
            **self.environment.settings(),
            "channel": channel,
            "scratch": str(scratch),
        }
        return [self.environment.python, str(_BOOT), json.dumps(settings)]

    def variables(self) -> dict[str, str]:
        pools = dict.fromkeys(_THREAD_POOLS, str(self.threads))
        # An arena for each thread that may be busy, and few enough to empty before each call.
        return {**os.environ, **pools, **_ALLOCATOR, "MALLOC_ARENA_MAX": str(self.threads + 1)}


def folder_above(package: str) -> str:
    """The folder from which this process imports a top-level package or module."""
    spec = find_spec(package)
    assert spec is not None
    return str(Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent)
