"""The code that hosts cannot be expected to have: loose plugins, and what they import."""

from __future__ import annotations

import ast
import os
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from bakeoff.contract import PROJECT
from bakeoff.environments.installed import find_installed
from bakeoff.errors import BadInput
from bakeoff.measure.launch import HARNESS, Environment
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.sources import Source
from bakeoff.worker.redirection import WorkingTree, is_installed

MOST_BYTES = 500_000_000
_SHIPPED = "bakeoff_backends"
_RECORDS = Path("/.records")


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


def pack(
    sources: Iterable[Source], imported: Iterable[str], environments: Collection[Environment] = ()
) -> Kit:
    """``imported`` lists the files that importing the plugins was seen to load.

    That misses imports inside hooks, and all those after one that fails on the client for want of
    a GPU library, so the source is read too. Environments go as they were built here, so that a
    host needs no repository, compiler or package index. Raises BadInput.
    """
    trees = [each.redirection.tree for each in environments if each.redirection]
    packer, folders = _Packer(trees), set()
    for source in sources:
        if is_file(source.target):
            folders.add(Path(source.target).parent)
            packer.add_file(Path(source.target), [Path(source.target).parent])
        else:
            packer.add_module(source.target, [Path(source.folder)] if source.folder else [])
    for file in map(Path, imported):
        if file not in packer.files and not _is_installed(file):
            top = file
            while (top.parent / "__init__.py").is_file():
                top = top.parent
            packer.add_package(top, [])
    packer.add_records()
    for each in environments:
        for folder in (*each.front, *([each.redirection.checkout] if each.redirection else [])):
            for path in Path(folder).rglob("*"):
                if path.is_file() and "__pycache__" not in path.parts:
                    packer.add_as_it_is(path)
    # A loose file's own folder is put on the path when it is loaded, with care for name clashes.
    return Kit(packer.files, [root for root in packer.roots if root not in folders])


class _Packer:
    """``trees`` are the working trees that some revision stands in for."""

    def __init__(self, trees: Sequence[WorkingTree]) -> None:
        self.files: dict[Path, tuple[bytes, int]] = {}
        self.roots: dict[Path, None] = {}
        self._trees = trees
        self._bytes = 0
        self._seen: set[Path] = set()

    def add_module(self, name: str, beside: Sequence[Path]) -> None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top.startswith("__"):
            return
        spec = near = PathFinder.find_spec(top, list(map(str, beside)))
        if not (near and near.origin):  # Then PYTHONPATH, or an editable install.
            with suppress(ImportError, ValueError):
                spec = find_spec(top) or near
        if spec is None:
            return
        for place in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
            if place.is_absolute() and not _is_installed(place):
                self.add_package(place, beside, only_code=not spec.origin)

    def add_package(self, top: Path, beside: Sequence[Path], only_code: bool = False) -> None:
        """A package's folder, or a module's file. Any folder passes for a namespace package."""
        revised = any(tree.holds(str(top)) for tree in self._trees)
        if top in self._seen or top.name in HARNESS or (top.name == _SHIPPED and not revised):
            return
        self._seen.add(top)
        if top.parent not in beside:
            self.roots[top.parent] = None
        for path in (top, *sorted(top.rglob("*.py" if only_code else "*"))):
            below = path.relative_to(top).parts
            if path.is_file() and not any(p == "__pycache__" or p[0] == "." for p in below):
                self.add_file(path, beside)

    def add_records(self) -> None:
        """The metadata of the editable installs sent, or ``requires`` would miss them on a host."""
        for each in find_installed().values() if self.roots else ():
            ours = each.editable and each.project and each.name != PROJECT
            if ours and any(root.is_relative_to(str(each.project)) for root in self.roots):
                text = f"Name: {each.name}\nVersion: {each.version}\n".encode()
                self.files[_RECORDS / each.record.name / "METADATA"] = text, 0o600
                self.roots[_RECORDS] = None

    def add_as_it_is(self, path: Path) -> None:
        status = path.stat()
        self._bytes += status.st_size
        if self._bytes > MOST_BYTES:
            raise BadInput(
                f"with {path}, the plugins' files pass the {MOST_BYTES // 10**6} MB that --cluster "
                "sends to each host. Install that code, not editable, here and on the hosts"
            )
        self.files[path] = path.read_bytes(), status.st_mode & 0o700

    def add_file(self, path: Path, beside: Sequence[Path]) -> None:
        if path in self.files:
            return
        self.add_as_it_is(path)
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
    return is_installed(str(path)) or path.is_relative_to(sysconfig.get_path("stdlib"))
