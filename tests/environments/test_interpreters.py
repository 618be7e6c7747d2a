"""``python:PATH``."""

import json
import venv

import pytest

from bakeoff import BadInput
from bakeoff.environments.where import parse_where


def test_another_interpreter_needs_only_numpy_and_borrows_no_library(
    cli, repo, make_venv, tmp_path
):
    other = make_venv(tmp_path / "other", numpy_only=True)
    (other.packages / "mylib.py").write_text("MARK = 1")
    venv.create(tmp_path / "bare", symlinks=True)
    (tmp_path / "mine.py").write_text(repo.plugin)
    expected = {
        "mine@python:other/bin/python": "ok",
        "numpy@python:other": "ok",
        "scipy@python:other": "unavailable",
        "numpy@python:bare": "unavailable",
        "mine": "unavailable",
    }

    done = cli(
        *("run", "--plugin", "mine.py", *(f"--backend={name}" for name in expected)),
        *("--task", "entropy", "--data", "dirichlet:rows=9,classes=3", "--trials", 1),
        *("--json", "--no-report"),
    )

    cells = {cell["backend"]: cell for cell in json.loads(done.stdout)["cells"]}
    assert {name: cell["status"] for name, cell in cells.items()} == expected
    assert "Install scipy in that environment" in cells["scipy@python:other"]["message"]
    assert "Install numpy in that environment" in cells["numpy@python:bare"]["message"]


def test_an_installed_plugin_is_lent_to_an_interpreter_that_lacks_it(
    repo, make_venv, survey, tmp_path
):
    host, other = make_venv(tmp_path / "host"), make_venv(tmp_path / "other", numpy_only=True)
    (host.packages / "wrapper.py").write_text(repo.plugin)
    (info := host.packages / "wrapper-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: wrapper\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[bakeoff]\nmine = wrapper\n")
    (host.packages / "mylib.py").write_text("MARK = 'host'")
    (other.packages / "mylib.py").write_text("MARK = 'other'")

    found = survey(host.python, "mine", there := f"mine@python:{other.python}")

    assert (found["mine"]["mark"], found[there]["mark"]) == ("host", "other")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (None, "there is no interpreter"),
        ("not a program", "does not run as a Python interpreter"),
        ("#!/bin/sh\necho hello", "does not run as a Python interpreter"),
        ("#!/bin/sh\necho version 3 9", "that is Python 3.9; workers need 3.10 or later"),
    ],
)
def test_what_cannot_run_a_worker_is_bad_input(tmp_path, script, complaint):
    if script:
        (tmp_path / "python").write_text(script)
        (tmp_path / "python").chmod(0o755)
    with pytest.raises(BadInput, match=complaint):
        parse_where(f"python:{tmp_path / 'python'}")
