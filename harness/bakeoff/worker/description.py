"""What the host needs to know about a plugin that it must not import."""

from __future__ import annotations

import hashlib
import inspect
import platform
import re
import sys
import sysconfig
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.contract import Backend
from bakeoff.plugins.loading import LoadedPlugin
from bakeoff.worker.redirection import is_installed, module_file


def describe(plugin: LoadedPlugin) -> dict[str, Any]:
    """Raises PackageNotFoundError if a distribution that the backend requires is missing."""
    backend = getattr(plugin.module, "backend", None)
    declared = _declaration(backend) if isinstance(backend, Backend) else None
    required = declared["requires"] if declared else []
    files = own_files(plugin)
    digest = hashlib.sha256()
    for path in files:
        digest.update(path.read_bytes())
    blas = getattr(np.__config__, "CONFIG", {}).get("Build Dependencies", {}).get("blas", {})
    return {
        "backend": declared,
        "hooks": [
            {"name": name, "function": impl.function.__name__, **_signature(impl.function)}
            for name, impl in plugin.implementations
        ],
        "functions": [name for name, value in vars(plugin.module).items() if callable(value)],
        "versions": {
            "python": platform.python_version(),
            "numpy": np.__version__,
            **{name: metadata.version(name) for name in required},
        },
        "blas": f"{blas.get('name', '')} {blas.get('version', '')}".strip(),
        "modules": sorted({name.partition(".")[0] for name in sys.modules.copy()}),
        "files": [str(path) for path in files],
        "code_hash": digest.hexdigest()[:16],
    }


def own_files(plugin: LoadedPlugin) -> list[Path]:
    """The plugin's package, and every imported file that no installed release accounts for."""
    released = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + "/")
    package = plugin.module.__name__.partition(".")[0]
    files = []
    for name, module in sorted(sys.modules.copy().items()):
        if not (file := module_file(module)):
            continue
        installed = is_installed(file) or file.startswith(released)
        if (not installed or name.partition(".")[0] == package) and Path(file).is_file():
            files.append(Path(file))
    return files


def _declaration(backend: Backend) -> dict[str, Any]:
    def listed(names: Any) -> list[str]:
        return [names] if isinstance(names, str) else [str(name) for name in names]

    requires = [re.split(r"[^\w.-]", name)[0] for name in listed(backend.requires)]
    return {**asdict(backend), "requires": requires, "ignores": listed(backend.ignores)}


def _signature(function: Any) -> dict[str, list[str]]:
    parameters = inspect.signature(function).parameters.values()
    return {
        "arguments": [each.name for each in parameters],
        "defaulted": [each.name for each in parameters if each.default is not each.empty],
        "not_positional": [
            each.name
            for each in parameters
            if each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        ],
    }
