import pytest

import bakeoff
import bakeoff_backends.numpy
from bakeoff.plugins.catalog import open_catalog
from bakeoff.plugins.sources import find_sources

RIGHT = "@hookimpl\ndef entropy(p): return right_entropy(p)\n"


def test_the_file_of_an_installed_plugin_is_not_a_second_plugin():
    assert find_sources([bakeoff_backends.numpy.__file__]) == find_sources()


def test_a_file_named_after_its_library_does_not_hide_that_library(plugin):
    path = plugin("mpmath", f"from mpmath import mpf\n{RIGHT}")
    with open_catalog([path]) as catalog:
        assert catalog.outsiders["mpmath"].failure is None


def test_a_plugin_in_a_package_that_cannot_be_imported_keeps_its_name_and_remedy(
    tmp_path, monkeypatch
):
    (package := tmp_path / "wrapped").mkdir()
    (package / "__init__.py").write_text("import not_installed")
    (package / "hooks.py").write_text(f"backend = Backend('mine', ['not-installed'])\n{RIGHT}")
    monkeypatch.chdir(tmp_path)
    with open_catalog(["wrapped.hooks"]) as catalog:
        found = catalog.outsiders["mine"]
    assert (found.failure.status, found.tasks) == ("unavailable", ["entropy"])
    assert found.failure.message.endswith("pip install not-installed")


def test_a_misspelt_file_gets_the_nearest_one(plugin, tmp_path):
    plugin("mine", RIGHT)
    with pytest.raises(bakeoff.BadInput, match=r"Did you mean .*mine\.py"):
        find_sources([tmp_path / "mien.py"])


def test_a_file_with_relative_imports_is_imported_as_part_of_its_package(plugin, tmp_path):
    (package := tmp_path / "outer" / "inner").mkdir(parents=True)
    for name in ("../__init__.py", "__init__.py", "sibling.py"):
        (package / name).touch()
    path = plugin("mine", f"from . import sibling\n{RIGHT}").rename(package / "mine.py")
    with open_catalog([path]) as catalog:
        assert catalog.outsiders["mine"].failure is None
