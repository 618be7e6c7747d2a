"""The tasks, data sets and checks that plugins add. These live in the host's process."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any

import pluggy

from bakeoff import hookspecs
from bakeoff.contract import PROJECT
from bakeoff.data.dataset import DataSource
from bakeoff.plan.check import Check
from bakeoff.tasks.task import Task

_SHIPPED = ("bakeoff.tasks.shipped", "bakeoff.data.shipped", "bakeoff.plan.limits")


class Extensions:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self.data: dict[str, DataSource] = {}
        self.checks: dict[str, Check] = {}
        for name in _SHIPPED:
            self.add(import_module(name))

    def add(self, module: ModuleType) -> None:
        """Take all that the plugin adds, or, if anything is amiss, raise and take nothing."""
        manager = pluggy.PluginManager(PROJECT)
        manager.add_hookspecs(_ExtensionSpecs)
        manager.register(module)
        kinds: dict[str, tuple[type, dict[str, Any]]] = {
            "bakeoff_tasks": (Task, self.tasks),
            "bakeoff_data": (DataSource, self.data),
            "bakeoff_checks": (Check, self.checks),
        }
        accepted = []
        for hook, (kind, known) in kinds.items():
            for returned in getattr(manager.hook, hook)():
                for item in [returned] if isinstance(returned, kind) else returned:
                    if not isinstance(item, kind):
                        raise TypeError(f"`{hook}` must return {kind.__name__}s, not {item!r}")
                    name = item.name  # type: ignore[attr-defined]
                    if name in known:
                        raise ValueError(f"`{hook}` adds {name!r}, which is taken; rename it")
                    accepted.append((known, name, item))
        for known, name, item in accepted:
            known[name] = item


class _ExtensionSpecs:
    bakeoff_tasks = staticmethod(hookspecs.bakeoff_tasks)
    bakeoff_data = staticmethod(hookspecs.bakeoff_data)
    bakeoff_checks = staticmethod(hookspecs.bakeoff_checks)
