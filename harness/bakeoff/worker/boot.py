"""The script that starts every process on the backend's side: ``python boot.py SETTINGS_JSON``."""

from __future__ import annotations

import json
import os
import site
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


class _Overlay:
    """Lets what was built for this environment win over an editable install's own finder."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        inside = [folder for folder in path or () if str(folder).startswith(tuple(self._folders))]
        spec = PathFinder.find_spec(name, self._folders if path is None else inside)
        return spec if spec and spec.origin else None


def _arrange_imports(settings: dict[str, Any]) -> None:
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    front: list[str] = settings["front"]
    sys.path[:0] = [*front, *settings["path"]]
    finders: list[Any] = [_Lender(settings["lent"]), *([_Overlay(front)] if front else [])]
    sys.meta_path[:0] = finders
    sys.meta_path.append(_Lender(settings["spare"]))
    for folder in front:
        site.addsitedir(folder)
    moved = []
    if redirection := settings["redirection"]:
        from bakeoff.worker.redirection import Redirection, Redirector, WorkingTree

        tree = WorkingTree(**redirection["tree"])
        moved = Redirector(Redirection(tree, redirection["checkout"])).install(len(finders))
    if front or moved:  # For any Python that the backend starts.
        folders = [*front, *moved, os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def main() -> None:
    settings = json.loads(sys.argv[1])
    _arrange_imports(settings)
    if settings["role"] == "warden":
        from bakeoff.worker.warden import guard

        guard(settings)
    else:
        from bakeoff.worker.parent import serve_spawned

        serve_spawned(settings)


if __name__ == "__main__":
    main()
