"""From a plugin here to the same plugin somewhere else."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from importlib.util import find_spec

from bakeoff.environments.builds import build_working_tree
from bakeoff.environments.installed import Installed, find_installed
from bakeoff.environments.interpreter import has_numpy
from bakeoff.environments.release import Unresolved, releases
from bakeoff.environments.repository import Repository
from bakeoff.environments.revision import AtRevision, needs_build
from bakeoff.environments.usage import Usage, find_usage, installed_projects
from bakeoff.environments.where import Interpreter, Release, Revision, Where, parse_where
from bakeoff.errors import BadInput
from bakeoff.measure.failure import Absent, Failure, NotBuilt
from bakeoff.measure.launch import Environment, folder_above
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.plugin import Plugin
from bakeoff.plugins.sources import Source
from bakeoff.store.trial import Status


class Elsewhere:
    """``open_plugin`` imports a plugin in an environment. ``tell`` hears of each slow step."""

    def __init__(
        self, open_plugin: Callable[[Source, Environment], Plugin], tell: Callable[[str], None]
    ) -> None:
        self._open = open_plugin
        self._tell = tell
        self._usages: dict[str, Usage] = {}
        # Once for each text: a branch may move during a run.
        self.parse = cache(parse_where)

    def plugin(self, head: Plugin, where: Where) -> Plugin:
        """Raises BadInput if there is no such release. Any other trouble is its ``failure``."""
        try:
            match where:
                case Interpreter():
                    plugin = self._in_interpreter(head, where)
                case Release():
                    plugin = self._with_release(head, where)
                case Revision():
                    plugin = self._at_revision(head, where)
        except (NotBuilt, Absent) as failure:
            return _failed(head, where.text, failure)
        # It is known by the name that it was asked for, whatever it called itself there.
        plugin = replace(plugin, backend=replace(plugin.backend, name=head.name))
        return replace(plugin, tasks=head.tasks) if plugin.failure and head.tasks else plugin

    def working_tree(self, head: Plugin) -> Plugin:
        """With each project that a commit would build built in the same way, so none is stale."""
        usage, files = self.usage(head), self._repository.files("--recurse-submodules")
        try:
            front = [
                str(build_working_tree(self._repository, project, self._tell))
                for project in usage.projects
                if needs_build(project, usage, files)
            ]
        except NotBuilt as failure:
            return _failed(head, "", failure)
        return self._open(head.source, Environment(front=tuple(front))) if front else head

    def usage(self, head: Plugin) -> Usage:
        if head.name not in self._usages:
            projects = installed_projects(self._repository, self._installed)
            self._usages[head.name] = find_usage(head, self._repository, projects)
        return self._usages[head.name]

    @cached_property
    def _installed(self) -> Mapping[str, Installed]:
        return find_installed()

    @cached_property
    def _repository(self) -> Repository:
        return Repository.here()

    def _in_interpreter(self, head: Plugin, where: Interpreter) -> Plugin:
        if not has_numpy(where.python):
            message = "workers need NumPy. Install numpy in that environment"
            return _failed(head, where.text, Failure(Status.UNAVAILABLE, message, "numpy"))
        source, spare = head.source, {}
        package = source.target.partition(".")[0]
        if not (is_file(source.target) or source.folder) and find_spec(package):
            spare[package] = folder_above(package)
        return self._open(source, Environment(where.text, where.python, spare=tuple(spare.items())))

    def _with_release(self, head: Plugin, where: Release) -> Plugin:
        companions = ["numpy", *head.backend.requires]
        try:
            folder = releases([where.requirement], companions, self._installed, self._tell)
        except Unresolved as failure:
            raise BadInput(f"{where.text}: {failure.message}") from None
        versions = tuple((name, each.version) for name, each in find_installed(folder).items())
        environment = Environment(where.text, front=(str(folder),), versions=versions)
        return self._open(head.source, environment)

    def _at_revision(self, head: Plugin, where: Revision) -> Plugin:
        projects = installed_projects(where.repository, self._installed)
        then = AtRevision(where, head, self.usage(head), projects, self._installed, self._tell)
        plugin = self._open(*then.prepare())
        if then.may_need_build(plugin):
            plugin = self._open(*then.prepare(build_all=True))
        return then.concluded(plugin)


def _failed(head: Plugin, where: str, failure: Failure) -> Plugin:
    launch = replace(head.launch, environment=Environment(where))
    return Plugin(replace(head.source, version=""), launch, head.backend, head.tasks, failure)
