"""Which of the repository's code a backend uses."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from packaging.utils import canonicalize_name

from bakeoff.environments.installed import Installed
from bakeoff.environments.repository import Repository
from bakeoff.measure.launch import HARNESS
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.plugin import Plugin

MANIFESTS = ("pyproject.toml", "setup.py")


@dataclass(frozen=True)
class Project:
    """An installable folder, relative to the repository's root, and how it is installed now."""

    folder: Path
    installed: Installed | None = None

    @property
    def copied(self) -> bool:
        return self.installed is not None and not self.installed.editable


@dataclass(frozen=True)
class Usage:
    """``files`` are relative to the repository's root. ``names`` are their top-level modules."""

    files: frozenset[Path]
    names: frozenset[str]
    projects: Sequence[Project]

    def __bool__(self) -> bool:
        return bool(self.files or self.projects)


def installed_projects(repository: Repository, installed: Mapping[str, Installed]) -> list[Project]:
    return [
        Project(each.project.relative_to(repository.root), each)
        for each in installed.values()
        if each.project and repository.working_tree.holds(str(each.project))
    ]


def find_usage(plugin: Plugin, repository: Repository, projects: Sequence[Project]) -> Usage:
    """From the plugin as it is imported here, and from import statements that have yet to run."""
    tree, source = repository.working_tree, plugin.source
    own = Path(source.target) if is_file(source.target) else None
    folders = [str(folder) for folder in (source.folder, own and own.parent) if folder]
    files = {Path(file).resolve() for file in (*plugin.files, own) if file}
    names = {*plugin.modules, *([] if own else [source.target.partition(".")[0]])}
    unread, origins = list(files), dict[str, Path | None]()
    while unread or names - origins.keys():
        names.update(_imported_names(unread.pop()) if unread else ())
        for name in names - origins.keys():
            origin = origins[name] = _origin(name, folders)
            if origin and origin not in files and tree.holds(str(origin)):
                files.add(origin)
                unread.append(origin)

    inside = {file.relative_to(repository.root) for file in files if tree.holds(str(file))}
    local = {name for name, origin in origins.items() if origin and tree.holds(str(origin))}
    declared = {canonicalize_name(name) for name in plugin.backend.requires}
    declared.add(canonicalize_name(source.distribution or ""))
    homes = {_home(file, repository) for file in inside}
    used = []
    for project in projects:
        assert project.installed is not None
        provided = (project.installed.packages & names) - set(HARNESS) if project.copied else set()
        editable_and_used = not project.copied and project.folder in homes
        if provided or editable_and_used or project.installed.name in declared:
            used.append(project)
            local |= provided
    # Built in place, with `setup.py build_ext --inplace`, and never installed.
    compiled = {_home(file, repository) for file in inside if file.suffix == ".so"}
    used += [Project(home) for home in compiled - {each.folder for each in used} if home]
    return Usage(frozenset(inside), frozenset(local), used)


def _home(file: Path, repository: Repository) -> Path | None:
    """The nearest installable folder above the file."""
    for folder in file.parents:
        if any((repository.root / folder / name).is_file() for name in MANIFESTS):
            return folder
    return None


def _origin(name: str, folders: list[str]) -> Path | None:
    if name in HARNESS or name in sys.stdlib_module_names or name.startswith("__"):
        return None
    with suppress(ImportError, ValueError):
        beside = PathFinder.find_spec(name, folders)
        spec = beside if beside and beside.origin else find_spec(name) or beside
        # A namespace package has folders and no file.
        places = spec and ([spec.origin] if spec.origin else spec.submodule_search_locations)
        return Path(next(iter(places))).resolve() if places else None
    return None


def _imported_names(file: Path) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes() if file.suffix == ".py" else "")):
            match node:
                case ast.Import(names=aliases):
                    yield from (alias.name.partition(".")[0] for alias in aliases)
                case ast.ImportFrom(module=str(module), level=0):
                    yield module.partition(".")[0]
                case ast.Call(args=[ast.Constant(value=str(module)), *_]):
                    if ast.unparse(node.func).endswith(("import_module", "__import__")):
                        yield module.partition(".")[0]
