"""The shipped backends get nothing that an outsider's plugin would not."""

import ast
import tomllib
from pathlib import Path

import pytest

import bakeoff

ROOT = Path(__file__).parents[2]
BACKENDS = ROOT / "backends" / "bakeoff_backends"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ENTRY_POINTS = PROJECT["entry-points"]["bakeoff"]


def imports(folder):
    """Every dotted name that the files under ``folder`` import."""
    names = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return names


def test_backends_import_only_public_names():
    used = {name for name in imports(BACKENDS) if name.partition(".")[0] == "bakeoff"}
    assert "bakeoff.hookimpl" in used
    assert used <= {f"bakeoff.{name}" for name in bakeoff.__all__}


def test_the_harness_imports_no_backend():
    assert not [name for name in imports(ROOT / "harness") if name.startswith("bakeoff_backends")]


def test_every_backend_has_an_entry_point():
    modules = {path.stem for path in BACKENDS.glob("[a-z]*") if path.suffix in ("", ".py")}
    assert set(ENTRY_POINTS.values()) == {f"bakeoff_backends.{name}" for name in modules}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_a_backend_is_documented_and_installed_under_its_own_name(name):
    assert f"| `{name}` |" in (ROOT / "docs" / "backends.md").read_text()
    assert name in {"numpy", "scipy", "sklearn", *PROJECT["optional-dependencies"]}
    assert pytest.importorskip(ENTRY_POINTS[name]).backend.name == name
