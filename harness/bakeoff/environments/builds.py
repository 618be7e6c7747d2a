"""The repository's projects, built as of a commit or from the working tree."""

from __future__ import annotations

import hashlib
import os
import shutil
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from bakeoff.environments.cache import cached
from bakeoff.environments.installer import INTERPRETER, PACKAGES, install
from bakeoff.environments.repository import Repository
from bakeoff.environments.usage import Project
from bakeoff.errors import BadInput
from bakeoff.measure.failure import NotBuilt

COMPILED = {".c", ".cc", ".cpp", ".cxx", ".cu", ".pyx", ".rs", ".f", ".f90", ".zig", ".go"}
# An untracked file of another kind, such as a run's results, is not worth a new build.
_SOURCES = {*COMPILED, ".py", ".h", ".hpp", ".cuh", ".pxd", ".pxi", ".toml", ".cfg", ".txt", ".in"}
_FLAGS = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS", "CMAKE_ARGS")


def checkout(repository: Repository, commit: str) -> Path:
    """The commit's files. Raises NotBuilt."""
    return cached("commit", commit, partial(_export, repository, commit))


def build_commit(
    repository: Repository, commit: str, project: Project, tell: Callable[[str], None]
) -> Path:
    """The folder that the project is installed in. Raises NotBuilt."""
    write = partial(_export, repository, commit)
    return _build(repository, commit, project, f"at {commit[:10]}", commit, write, tell)


def build_working_tree(
    repository: Repository, project: Project, tell: Callable[[str], None]
) -> Path:
    """As ``build_commit``, from a copy, since a build writes beside its sources."""
    root, tree = repository.root, repository.working_tree
    new = [
        file
        for file in repository.files("--others", "--exclude-standard")
        if file.suffix.lower() in _SOURCES
        and not {"build", "target"} & set(file.parts)
        and tree.holds(str(root / file))
    ]
    listed = [*repository.files("--cached", "--recurse-submodules"), *new]
    files = sorted({f for f in listed if (root / f).is_file() or (root / f).is_symlink()})
    digest = hashlib.sha256()
    for file in files:
        path = root / file
        content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
        digest.update(os.fsencode(file) + hashlib.sha256(content).digest())

    def write(folder: Path) -> None:
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / file, folder / file, follow_symlinks=False)

    head = repository.commit("HEAD")
    return _build(repository, head, project, "in the working tree", digest.hexdigest(), write, tell)


def is_compiled(project: Project, files: Iterable[Path]) -> bool:
    """``files`` are relative to the repository's root."""
    return any(
        file.suffix.lower() in COMPILED and file.is_relative_to(project.folder) for file in files
    )


def declaration(folder: Path) -> dict[str, Any]:
    """The ``[project]`` table of its pyproject.toml: what is known without a build."""
    with suppress(OSError, ValueError):
        return dict(tomllib.loads((folder / "pyproject.toml").read_text()).get("project", {}))
    return {}


def _build(
    repository: Repository,
    commit: str,
    project: Project,
    when: str,
    content: str,
    write: Callable[[Path], None],
    tell: Callable[[str], None],
) -> Path:
    name = project.installed.name if project.installed else f"./{project.folder}".removesuffix(".")

    def build(folder: Path) -> None:
        tell(f"building {name} {when}")
        source = folder / "source"
        write(source)
        with suppress(BadInput):  # Few builds need it, and those will say so.
            repository.lend_history(commit, source)
        try:
            install(folder, str(source / project.folder))
        except NotBuilt as failure:
            reason = failure.message.replace(str(source), ".")
            raise NotBuilt(f"{name} does not build {when}: {reason}") from None
        shutil.rmtree(source, ignore_errors=True)

    key = (content, project.folder, INTERPRETER, [os.environ.get(flag) for flag in _FLAGS])
    return cached("build", key, build) / PACKAGES


def _export(repository: Repository, commit: str, folder: Path) -> None:
    try:
        repository.export(commit, folder)
    except BadInput as error:
        raise NotBuilt(f"{commit[:10]} cannot be checked out: {error}") from None
