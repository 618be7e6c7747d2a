"""The code that hosts cannot be expected to have: loose plugins, and what they import."""

from __future__ import annotations

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from bakeoff.errors import BadInput
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.sources import Source

MOST_BYTES = 200_000_000
_ON_EVERY_HOST = {"bakeoff", "bakeoff_backends", "pluggy"}


@dataclass(frozen=True)
class Kit:
    """Files by their paths on the client. ``roots`` are the folders that imports start from.

    A host mirrors those paths below a folder of its own, so relative paths between files hold.
    """

    files: Mapping[Path, tuple[bytes, int]]
    roots: Sequence[Path]

    def unpack(self, folder: Path) -> None:
        for path, (content, mode) in self.files.items():
            copy = mirrored(path, folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            copy.chmod(mode)


def mirrored(path: str | Path, folder: Path) -> Path:
    return folder / os.path.normpath(path).lstrip("/")


def pack(sources: Iterable[Source], imported: Iterable[str]) -> Kit:
    """``imported`` lists the files that importing the plugins was seen to load.

    That misses imports inside hooks, and all those after one that fails on the client for want of
    a GPU library, so the source is read too. Raises BadInput.
    """
    packer, folders = _Packer(), set()
    for source in sources:
        if is_file(source.target):
            folders.add(Path(source.target).parent)
            packer.add_file(Path(source.target), [Path(source.target).parent])
        elif not source.shipped:
            packer.add_module(source.target, [Path(source.folder)] if source.folder else [])
    for file in map(Path, imported):
        if file not in packer.files and not _is_installed(file):
            top = file
            while (top.parent / "__init__.py").is_file():
                top = top.parent
            if top.name not in _ON_EVERY_HOST:
                packer.roots[top.parent] = None
                packer.add_tree(top, [top.parent])
    # A loose file's own folder is put on the path when it is loaded, with care for name clashes.
    return Kit(packer.files, [root for root in packer.roots if root not in folders])


class _Packer:
    def __init__(self) -> None:
        self.files: dict[Path, tuple[bytes, int]] = {}
        self.roots: dict[Path, None] = {}
        self._bytes = 0
        self._seen: set[Path] = set()
        # PYTHONPATH and editable installs.
        self._path = [p for p in map(Path, sys.path) if p.is_absolute() and not _is_installed(p)]

    def add_module(self, name: str, beside: Sequence[Path]) -> None:
        top = name.partition(".")[0]
        if top in _ON_EVERY_HOST or top in sys.stdlib_module_names:
            return
        for root in (*beside, *self._path):
            if not (spec := PathFinder.find_spec(top, [str(root)])):
                continue
            if spec.origin:
                self.add_tree(root / Path(spec.origin).relative_to(root).parts[0], beside)
            else:  # Any folder passes for a namespace package, so only its code is taken.
                for file in (root / top).rglob("*.py"):
                    self.add_file(file, beside)
            if root not in beside:
                self.roots[root] = None
            if spec.origin:
                return

    def add_tree(self, top: Path, beside: Sequence[Path]) -> None:
        if top in self._seen:
            return
        self._seen.add(top)
        for path in (top, *sorted(top.rglob("*"))):
            below = path.relative_to(top).parts
            if path.is_file() and not any(p == "__pycache__" or p[0] == "." for p in below):
                self.add_file(path, beside)

    def add_file(self, path: Path, beside: Sequence[Path]) -> None:
        if path in self.files:
            return
        status = path.stat()
        self._bytes += status.st_size
        if self._bytes > MOST_BYTES:
            raise BadInput(
                f"with {path}, the plugins' files pass the {MOST_BYTES // 10**6} MB that --cluster "
                "sends to each host. Install that package on the hosts, and here, not editable"
            )
        self.files[path] = path.read_bytes(), status.st_mode & 0o700
        if path.suffix != ".py":
            return
        for node in _nodes(self.files[path][0]):
            match node:
                case ast.Import(names=names):
                    for alias in names:
                        self.add_module(alias.name, beside)
                case ast.ImportFrom(module=str(module), level=0):
                    self.add_module(module, beside)
                case ast.Constant(value=str(text)) if _names_file_below(path.parent, text):
                    self.add_file(path.parent / text, beside)  # A C library or a table, say.


def _nodes(source: bytes) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # The host will say so, in the plugin's rows.
        return iter(())


def _names_file_below(folder: Path, text: str) -> bool:
    inside = not text.startswith(("/", ".")) and ".." not in text
    return inside and os.path.isfile(folder / text)  # noqa: PTH113 - Path's raises on a long text


def _is_installed(path: Path) -> bool:
    return "-packages/" in f"{path}/" or path.is_relative_to(sysconfig.get_path("stdlib"))
