"""The package that ``bakeoff new`` writes."""

from __future__ import annotations

import inspect
import re
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from string import Template

from bakeoff import hookspecs
from bakeoff.errors import BadInput
from bakeoff.plugins.sources import find_sources

_TEMPLATES = Path(__file__).with_name("template")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Package:
    """``name`` is the backend's, and ``module`` the file that holds its hooks."""

    name: str
    folder: Path
    module: Path


def write_package(path: str) -> Package:
    """The backend is named after the folder, which must be new or empty. Raises BadInput."""
    folder = Path(path).expanduser()
    name = folder.name
    if len(name) > _LONGEST_NAME or not re.fullmatch(r"[A-Za-z](?:[-_]?[A-Za-z0-9])*", name):
        raise BadInput(
            f"{name!r} cannot name a package: use up to {_LONGEST_NAME} letters and digits, a "
            "letter first, with - or _ between words"
        )
    # The prefix keeps a plugin that is named after its library from hiding that library.
    module = f"bakeoff_{name.lower().replace('-', '_')}"
    if find_spec(module) or name.lower() in (source.name.lower() for source in find_sources()):
        raise BadInput(f"the name {name!r} is taken by something installed; choose another")
    existed = folder.exists()
    if existed and not (folder.is_dir() and not any(folder.iterdir())):
        raise BadInput(f"{folder} already exists; choose another name, or move it")

    package = Package(name, folder, folder / "src" / module / "__init__.py")
    files = {
        "pyproject.toml": folder / "pyproject.toml",
        "README.md": folder / "README.md",
        "gitignore": folder / ".gitignore",
        "plugin.py": package.module,
        "test.py": folder / "tests" / f"test_{module}.py",
    }
    words = {"name": name, "module": module, "others": _other_hooks()}
    words["distribution"] = module.replace("_", "-")
    try:
        for template, file in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            text = (_TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")
            file.write_text(Template(text).substitute(words), encoding="utf-8")
    except OSError as error:
        if not existed:
            shutil.rmtree(folder, ignore_errors=True)
        raise BadInput(f"cannot write {folder}: {error.strerror}") from None
    return package


def _other_hooks() -> str:
    shown = {"entropy", *hookspecs.BACKEND_HOOKS, *hookspecs.EXTENSION_HOOKS}
    return "\n".join(
        f"#   def {name}({', '.join(inspect.signature(hook).parameters)})"
        for name, hook in vars(hookspecs).items()
        if hasattr(hook, "bakeoff_spec") and name not in shown
    )
