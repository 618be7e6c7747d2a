"""The script that starts every process on the backend's side: ``python boot.py SETTINGS_JSON``."""

from __future__ import annotations

import json
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


class _Lender:
    """Imports a few packages from the host's folders, and none of their neighbours.

    Putting those folders on ``sys.path`` would let the host's libraries into an environment that
    exists to hold different ones.
    """

    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None


def main() -> None:
    settings = json.loads(sys.argv[1])
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    sys.path[:0] = settings["path"]
    sys.meta_path.insert(0, _Lender(settings["lent"]))
    if settings["role"] == "warden":
        from bakeoff.worker.warden import guard

        guard(settings)
    else:
        from bakeoff.worker.parent import serve_spawned

        serve_spawned(settings)


if __name__ == "__main__":
    main()
