"""Importing a plugin into this process. Workers use it too, so it needs only pluggy."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from bakeoff.contract import PROJECT


@dataclass(frozen=True)
class LoadedPlugin:
    module: ModuleType
    implementations: Sequence[tuple[str, pluggy.HookImpl]]

    @property
    def hooks(self) -> dict[str, Callable[..., Any]]:
        return {name: impl.function for name, impl in self.implementations}


def is_file(target: str) -> bool:
    """A target is a module's name, or the absolute path of a .py file."""
    return Path(target).is_absolute()


def load_plugin(target: str) -> LoadedPlugin:
    module = _import_file(Path(target)) if is_file(target) else import_module(target)
    # With no specs: the host checks the hooks, since another plugin may have defined their task.
    manager = pluggy.PluginManager(PROJECT)
    manager.register(module)
    callers = dict.fromkeys(manager.get_hookcallers(module) or ())
    return LoadedPlugin(
        module, [(caller.name, impl) for caller in callers for impl in caller.get_hookimpls()]
    )


def source_file(target: str) -> Path | None:
    """Where the plugin's source is. Nothing is imported, not even the packages above it."""
    if is_file(target):
        return Path(target)
    top, *below = target.split(".")
    spec = find_spec(top)
    for name in below:
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.origin else None


def _import_file(path: Path) -> ModuleType:
    # As for a script, modules beside the file can be imported. But a file named after the library
    # that it wraps, such as sklearn.py, must not hide that library.
    name = path.stem.replace(".", "_")
    taken = None
    with suppress(ModuleNotFoundError):  # Under git:, for a module that the revision lacks.
        taken = sys.modules[name].__spec__ if name in sys.modules else find_spec(name)
    hides = taken is not None and taken.origin != str(path)
    if str(path.parent) not in sys.path:
        sys.path.insert(len(sys.path) if hides else 0, str(path.parent))
    spec = spec_from_file_location(f"bakeoff_plugin_{name}" if hides else name, path)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    # Compiled afresh: cached bytecode misses an edit of equal length within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
