"""``git:REV``: a backend whose code from the repository is all taken from one commit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bakeoff.contract import PROJECT
from bakeoff.environments.builds import build_commit, checkout, declaration, is_compiled
from bakeoff.environments.installed import Installed, find_installed
from bakeoff.environments.release import releases
from bakeoff.environments.usage import MANIFESTS, Project, Usage
from bakeoff.environments.where import Revision
from bakeoff.measure.failure import Absent
from bakeoff.measure.launch import Environment
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.plugin import Plugin
from bakeoff.plugins.sources import Source
from bakeoff.worker.redirection import Redirection


@dataclass(frozen=True)
class AtRevision:
    """``head`` is the plugin as it is here, and ``projects`` are all that the repository installed.

    Python files are imported straight from the commit's checkout, which takes no build and no
    network. A project is built only if it must be.
    """

    where: Revision
    head: Plugin
    usage: Usage
    projects: Sequence[Project]
    installed: Mapping[str, Installed]
    tell: Callable[[str], None]

    def prepare(self, *, build_all: bool = False) -> tuple[Source, Environment]:
        """Raises NotBuilt or Absent."""
        source, repository = self._moved_source(), self.where.repository
        built = {
            project: build_commit(repository, self.where.commit, project, self.tell)
            for project in self._buildable
            if build_all or self._must_build(project)
        }
        versions = {"revision": self.where.commit}
        wanted: list[Requirement] = []
        for project in self._buildable:
            version, requires = self._metadata(project, built.get(project))
            wanted += self._unmet(project, requires)
            if project.installed and project.installed.name != PROJECT:
                versions[project.installed.name] = version
        front = list(built.values())
        if wanted:
            front.append(releases(wanted, self.head.backend.requires, self.installed, self.tell))
        copies = [str(p.installed.record) for p in self.projects if p.installed and p.copied]
        tree = replace(repository.working_tree, copies=tuple(copies))
        return _entry_point(source, front), Environment(
            self.where.text,
            front=tuple(map(str, front)),
            redirection=Redirection(tree, str(self._checkout)),
            versions=tuple(versions.items()),
        )

    def may_need_build(self, plugin: Plugin) -> bool:
        """Whether a build might supply what it missed: a generated or a moved module."""
        missed, by_head = (each.failure and each.failure.missing for each in (plugin, self.head))
        return missed not in (None, by_head) and not all(map(self._must_build, self._buildable))

    def concluded(self, plugin: Plugin) -> Plugin:
        """Tells code that the commit lacks from a library that this machine lacks."""
        missing = plugin.failure.missing if plugin.failure else None
        ours = {*self.usage.names, *(p.installed.name for p in self.projects if p.installed)}
        if missing and {missing.partition(".")[0], canonicalize_name(missing)} & ours:
            return replace(plugin, failure=self._absent(missing))
        return plugin

    @cached_property
    def _checkout(self) -> Path:
        return checkout(self.where.repository, self.where.commit)

    @cached_property
    def _buildable(self) -> list[Project]:
        return [
            project
            for project in self.usage.projects
            if any((self._checkout / project.folder / name).is_file() for name in MANIFESTS)
        ]

    @cached_property
    def _files(self) -> list[Path]:
        names = self.where.repository.git(
            "ls-tree", "-r", "-z", "--name-only", self.where.commit
        ).split("\0")
        return [*map(Path, names), *self.where.repository.files("--recurse-submodules")]

    def _must_build(self, project: Project) -> bool:
        return needs_build(project, self.usage, self._files)

    def _moved_source(self) -> Source:
        source, tree = self.head.source, self.where.repository.working_tree
        redirection = Redirection(tree, str(self._checkout))
        if source.folder and tree.holds(source.folder):
            source = replace(source, folder=redirection.moved(source.folder))
        if is_file(source.target) and tree.holds(source.target):
            name = Path(source.target).relative_to(tree.root)
            source = replace(source, target=redirection.moved(source.target))
            if not Path(source.target).is_file():
                raise self._absent(str(name), "; a plugin kept outside it is used as it is now")
        return source

    def _metadata(self, project: Project, built: Path | None) -> tuple[str, Sequence[str]]:
        """Its version and requirements at the commit."""
        for each in find_installed(built).values() if built else ():
            return each.version, each.requires
        declared = declaration(self._checkout / project.folder)
        version = declared.get("version", self.where.commit[:10])
        return str(version), declared.get("dependencies", ())

    def _unmet(self, project: Project, requires: Sequence[str]) -> Iterator[Requirement]:
        """What it required then, does not require now, and this environment does not provide."""
        now = list(_parsed(project.installed.requires if project.installed else ()))
        ours = {PROJECT, "pluggy", *(p.installed.name for p in self.projects if p.installed)}
        for requirement in _parsed(requires):
            name = canonicalize_name(requirement.name)
            present = self.installed.get(name)
            met = present and requirement.specifier.contains(present.version, prereleases=True)
            if not (met or name in ours or requirement in now):
                yield requirement

    def _absent(self, name: str, advice: str = "") -> Absent:
        revision = self.where.text.partition(":")[2]
        return Absent(f"{name} is not in the repository at {revision}{advice}")


def needs_build(project: Project, usage: Usage, files: Sequence[Path]) -> bool:
    """Whether its sources alone will not do."""
    binaries = [file for file in usage.files if file.suffix == ".so"]
    return (
        project.copied
        or is_compiled(project, files)
        or any(file.is_relative_to(project.folder) for file in binaries)
    )


def _parsed(requires: Sequence[str]) -> Iterator[Requirement]:
    for text in requires:
        with suppress(InvalidRequirement):
            requirement = Requirement(text)
            if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                yield requirement


def _entry_point(source: Source, front: Sequence[Path]) -> Source:
    """The plugin's module may have had another name then."""
    for distribution in distributions(path=list(map(str, front))) if source.distribution else ():
        for point in distribution.entry_points.select(group=PROJECT, name=source.name):
            return replace(source, target=point.module)
    return source
