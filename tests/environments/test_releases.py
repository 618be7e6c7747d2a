"""``with:REQUIREMENT``, against a folder of small wheels."""

import pytest

from bakeoff import BadInput
from bakeoff.environments.installer import index_options
from bakeoff.environments.where import parse_where
from bakeoff.plugins.catalog import open_catalog


@pytest.fixture
def mine(repo):
    repo.write({"mine.py": repo.plugin.replace('"mine"', '"mine", requires=["mylib"]')})
    return "mine.py"


def test_only_what_the_release_needs_changed_is_changed(mine, wheels, make_venv, survey, tmp_path):
    library = "import kept, moved; MARK = [{}, kept.MARK, moved.MARK]"
    for number in (1, 2, 3):
        wheels("mylib", number, library.format(number), ["kept", f"moved<={number}"])
        wheels("kept", number, f"MARK = {number}")
        wheels("moved", number, f"MARK = {number}")
    env = make_venv(tmp_path / "env")
    env.install("mylib==2", "kept==2", "moved==2")
    before = sorted(env.packages.glob("*.dist-info"))

    names = ["mine", "mine@with:mylib==1", "mine@with:mylib>2", "mine@with:moved==3"]
    found = survey(env.python, *names, plugins=[mine])

    assert [found[name]["mark"] for name in names] == [[2, 2, 2], [1, 2, 1], [3, 2, 2], [3, 2, 3]]
    assert [found[name]["version"] for name in names] == ["2", "1", "3", "3"]
    assert found["mine@with:mylib==1"]["versions"]["moved"] == "1"
    assert sorted(env.packages.glob("*.dist-info")) == before


def test_a_release_is_cached_and_wins_over_the_code_beside_the_plugin(mine, repo, wheels):
    wheel = wheels("mylib", 1, "MARK = 'released'")
    repo.write({"mylib.py": "MARK = 'local'"})
    for _ in range(2):
        with open_catalog([mine]) as catalog:
            (plugin,) = catalog.plugins(["mine@with:mylib==1"]).values()
        assert plugin.backend.options["mark"] == "released"
        wheel.unlink(missing_ok=True)


def test_a_wheel_that_is_built_again_is_installed_again(mine, wheels):
    with open_catalog([mine]) as catalog:
        for mark in (1, 22):
            wheel = wheels("mylib", 1, f"MARK = {mark}")
            (plugin,) = catalog.plugins([f"mine@with:{wheel}"]).values()
            assert plugin.backend.options["mark"] == mark


def test_a_release_that_does_not_exist_is_exit_2(cli, wheels, tmp_path):
    wheels("mylib", 1)
    done = cli("run", "--task", "entropy", "--backend", "numpy@with:mylib==9")
    assert done.returncode == 2
    assert "no version of mylib==9" in done.stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("where", "complaint"),
    [
        ("with:mylib=1", "neither a requirement"),
        ("with:--index-url=x", "neither a requirement"),
        ("with:gone-1-py3-none-any.whl", "there is no wheel"),
        ("with:pluggy==1.0", "always use this installation's"),
        ("with:mylib @ file:///tmp", "would write into it"),
        ("with:", "write git:REV, python:PATH or with:REQUIREMENT"),
        ("conda:base", "write git:REV, python:PATH or with:REQUIREMENT"),
        ("HEAD", "write git:REV, python:PATH or with:REQUIREMENT"),
    ],
)
def test_a_place_that_makes_no_sense_is_bad_input(where, complaint):
    with pytest.raises(BadInput, match=complaint):
        parse_where(where)


def test_a_token_in_an_address_is_not_shown_or_stored():
    where = parse_where("with:mylib @ https://me:secret@example.com/mylib.zip")
    assert where.text == "with:mylib @ https://example.com/mylib.zip"


def test_pips_index_is_passed_on_and_a_variable_wins_over_its_file(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text("[global]\nindex-url = https://filed.example/simple\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    for name in ("PIP_INDEX_URL", "PIP_NO_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    assert "--default-index=https://filed.example/simple" in index_options()
    monkeypatch.setenv("PIP_INDEX_URL", "https://set.example/simple")
    assert "--default-index=https://set.example/simple" in index_options()
