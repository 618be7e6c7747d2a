"""Where plugins come from: the entry-point group ``bakeoff``, and ``--plugin``."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from bakeoff.contract import PROJECT
from bakeoff.errors import BadInput, nearest
from bakeoff.plugins.loading import is_file, source_file

_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """A plugin not yet imported.

    ``target`` is a module's name or a file's absolute path. ``name`` stands in for the backend's
    until that is known. ``folder`` goes on ``sys.path``, for a module found in the current folder.
    """

    name: str
    target: str
    distribution: str | None = None
    version: str = ""
    folder: str | None = None

    @property
    def shipped(self) -> bool:
        return self.distribution == PROJECT

    @property
    def title(self) -> str:
        """How messages refer to it."""
        return Path(self.target).name if is_file(self.target) else self.target

    def put_on_path(self) -> None:
        """Let this process import it."""
        if self.folder and self.folder not in sys.path:
            sys.path.append(self.folder)


def find_sources(plugins: Iterable[str | os.PathLike[str]] = ()) -> list[Source]:
    """The installed plugins, shipped ones first, then ``plugins``. Raises BadInput."""
    installed = _installed()
    by_target: dict[str, Source] = {}
    for source in (*installed, *_given(plugins, installed)):
        known = by_target.setdefault(source.target, source)
        if source.folder and not known.shipped:  # The folder that was named, not an installed copy.
            by_target[source.target] = replace(known, folder=source.folder)
    return list(by_target.values())


def named_targets(plugins: Iterable[str | os.PathLike[str]]) -> set[str]:
    """The targets that ``find_sources`` gives to ``plugins``."""
    return {source.target for source in _given(plugins, _installed())}


def _installed() -> list[Source]:
    installed = [
        Source(point.name, point.module, point.dist.name, point.dist.version)
        for point in entry_points(group=PROJECT)
        if point.dist
    ]
    return sorted(installed, key=lambda source: (not source.shipped, source.name))


def _given(plugins: Iterable[str | os.PathLike[str]], installed: list[Source]) -> list[Source]:
    """The file of an installed plugin is that plugin, and not a second one with its name."""
    given = [_named(os.fspath(plugin)) for plugin in plugins]
    if not any(is_file(source.target) for source in given):
        return given
    files = ((source_file(source.target), source) for source in installed)
    by_file = {str(file.resolve()): source for file, source in files if file}
    return [by_file.get(source.target, source) for source in given]


def _in_package(module: Path) -> Source:
    folder = next(each for each in module.parents if not (each / "__init__.py").is_file())
    return Source(module.name, ".".join(module.relative_to(folder).parts), folder=str(folder))


def _named(plugin: str) -> Source:
    path = Path(plugin).expanduser()
    if (path / "__init__.py").is_file():
        return _in_package(path.resolve())
    if path.is_file() and path.suffix == ".py":
        file = path.resolve()
        if path.name == "__init__.py":
            return _in_package(file.parent)
        if file.with_name("__init__.py").is_file() and _RELATIVE_IMPORT.search(file.read_bytes()):
            return _in_package(file.with_suffix(""))
        return Source(path.stem, str(file))
    parts = plugin.split(".")
    if all(part.isidentifier() for part in parts) and path.suffix != ".py":
        here = str(Path.cwd())
        local = PathFinder.find_spec(parts[0], [here])
        # A mere folder of that name, such as an installed package's project, does not count.
        if not (local and local.origin) and find_spec(parts[0]):
            return Source(parts[-1], plugin)
        if local and (local.origin or len(parts) > 1):
            return Source(parts[-1], plugin, folder=here)
    if (path / "pyproject.toml").is_file():
        raise BadInput(f"{plugin!r} is a project; install it, or give --plugin its module's file")
    guess = nearest(path.name, (file.name for file in path.parent.glob("*.py")))
    hint = f" Did you mean {str(path.with_name(guess))!r}?" if guess else ""
    raise BadInput(f"plugin {plugin!r} is neither a .py file nor a module that is installed.{hint}")
