"""Makes a process import the repository's code from a commit, and notices if it did otherwise."""

from __future__ import annotations

import _io
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from bakeoff.worker.faults import Misuse

# In a stored message, these words make `compare` refuse the base.
WORKING_TREE_LEAK = "from the working tree, not from the revision"


@dataclass(frozen=True)
class WorkingTree:
    """The code under ``root``, except in the folders ``exempt`` and in installed packages.

    ``copies`` holds the metadata folder of each distribution that was copied from it by an install.
    All paths here are free of symbolic links.
    """

    root: str
    exempt: Sequence[str] = ()
    copies: Sequence[str] = ()

    def holds(self, path: str) -> bool:
        if not _under(path, [self.root]) or _under(path, self.exempt):
            return False
        return not is_installed(path[len(self.root) :])

    def copied_files(self) -> set[str]:
        listed = (metadata.PathDistribution(Path(copy)).files or () for copy in self.copies)
        # The harness is lent as it is, even when it was installed from this repository.
        files = (file for files in listed for file in files if file.parts[0] != "bakeoff")
        return {os.path.realpath(str(file.locate())) for file in files}


@dataclass(frozen=True)
class Redirection:
    """``checkout`` is the folder that stands in for the working tree."""

    tree: WorkingTree
    checkout: str

    def moved(self, path: str) -> str:
        return self.checkout + path[len(self.tree.root) :]


class Redirector:
    """A finder that corrects the answers of the others. It costs nothing between imports.

    An editable install is an entry on ``sys.path``, a finder of its own, or a symbolic link.
    """

    def __init__(self, redirection: Redirection) -> None:
        self._redirection = redirection
        self._tree = redirection.tree
        # Now, since listing them imports modules, which would come back to this finder.
        self._copied = self._tree.copied_files()
        self._opened: set[str] = set()
        self._cleared: set[str] = set()

    def install(self, position: int) -> list[str]:
        """Enter ``sys.meta_path``, and move ``sys.path``. Returns the entries that were moved."""
        moved = []
        for index, entry in enumerate(sys.path):
            real = os.path.realpath(entry)
            if self._tree.holds(real) and Path(real).exists():
                sys.path[index] = self._redirection.moved(real)
                moved.append(sys.path[index])
        sys.meta_path.insert(position, self)

        # Loaders and runpy read source through this, and need not enter it in sys.modules. An
        # audit hook would see more, but would slow one side of a comparison.
        open_code = io.open_code

        def noting(path: str) -> Any:
            stream = open_code(path)
            self._opened.add(path)
            return stream

        io.open_code = _io.open_code = noting
        return moved

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                return self._corrected(spec, by_path=finder is PathFinder and path is None)
        return None

    def require_untouched(self) -> None:
        """Raises Misuse if any code has come from the working tree."""
        for file in {*self._opened, *_module_files(), *_mapped_libraries()} - self._cleared:
            real = os.path.realpath(file)
            if self._tree.holds(real) and Path(real).is_file() and self._is_its_code(real):
                raise Misuse(
                    f"imported {Path(real).relative_to(self._tree.root)} {WORKING_TREE_LEAK}; "
                    "find the repository's files relative to __file__, and not by an absolute "
                    "path or through the current folder"
                )
            self._cleared.add(file)

    def _is_its_code(self, file: str) -> bool:
        # A release of a C library unpacked into a hidden folder, such as .deps/lib/libfftw3.so.3.
        vendored = file.startswith(f"{self._tree.root}/.") and ".so." in Path(file).name
        return not (vendored or file.endswith(".pyc"))

    def _corrected(self, spec: ModuleSpec, by_path: bool) -> ModuleSpec:
        if not (spec.has_location and spec.origin):
            return spec
        real = os.path.realpath(spec.origin)
        if real in self._copied:
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        if not self._tree.holds(real):
            return spec
        if by_path and self._tree.holds(os.path.abspath(spec.origin)):  # noqa: PTH100
            return spec  # The backend put that folder on sys.path itself, and will be told so.
        moved = Path(self._redirection.moved(real))
        if moved.is_file():
            found = spec_from_file_location(spec.name, moved)
        else:  # A module may have become a package, or the reverse.
            folder = moved.parents[spec.submodule_search_locations is not None]
            found = PathFinder.find_spec(spec.name, [str(folder)])
        if found is None:
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        return found


def require_no_working_tree() -> None:
    """Under ``git:``, raises Misuse if this process has run any of the working tree's code."""
    for finder in sys.meta_path:
        if isinstance(finder, Redirector):
            finder.require_untouched()


def is_installed(path: str) -> bool:
    return "/site-packages/" in f"{path}/" or "/dist-packages/" in f"{path}/"


def _under(path: str, folders: Sequence[str]) -> bool:
    return f"{path}/".startswith(tuple(f"{folder.rstrip('/')}/" for folder in folders))


def _module_files() -> Iterator[str]:
    for module in sys.modules.copy().values():
        if file := module_file(module):
            yield file


def module_file(module: object) -> str | None:
    # Asking a lazy module for a missing attribute could import more.
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return file if isinstance(file, str) else None


def _mapped_libraries() -> Iterator[str]:
    """Those loaded with ctypes or cffi too, on Linux."""
    with suppress(OSError):
        for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines():
            if " r-xp " in line and "/" in line:
                yield line[line.index("/") :]
