"""``bakeoff new``. The tutorial's test installs the package, and runs its test."""

import tomllib

import pytest

from bakeoff import BadInput
from bakeoff.plugins.outline import read_outline
from bakeoff.plugins.scaffold import write_package


def test_the_package_is_named_so_as_to_hide_no_library(tmp_path):
    package = write_package(str(tmp_path / "My-Lib"))
    project = tomllib.loads((tmp_path / "My-Lib/pyproject.toml").read_text())["project"]
    assert project["entry-points"]["bakeoff"] == {"My-Lib": "bakeoff_my_lib"}
    assert read_outline(package.module).name == "My-Lib"
    assert "def tsne(X, init, perplexity," in package.module.read_text()


@pytest.mark.parametrize("name", ["2fast", "my lib", "a@b", 'a"b', "a-", "é", "..", "a" * 61])
def test_a_name_that_no_package_can_have_is_refused(tmp_path, name):
    with pytest.raises(BadInput, match="cannot name a package"):
        write_package(f"{tmp_path}/{name}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["numpy", "SkLearn", "backends"])
def test_a_name_that_is_taken_is_refused(tmp_path, name):
    with pytest.raises(BadInput, match="is taken"):
        write_package(str(tmp_path / name))


def test_nothing_is_overwritten(tmp_path):
    module = write_package(str(tmp_path / "mine")).module
    module.write_text("my work")
    with pytest.raises(BadInput, match="already exists"):
        write_package(str(tmp_path / "mine"))
    assert module.read_text() == "my work"
