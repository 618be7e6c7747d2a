"""Twelve commits of a library that is installed editable, with a slowdown and a wrong answer."""

import json
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from uv import find_uv_bin

from bakeoff.errors import BadInput

SLOW, UNBUILT, WRONG = 4, (2, 7), 9
# A build backend of its own, so that the editable install needs no index.
PYPROJECT = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "mylib"
version = "1.0"
"""
BACKEND = """\
import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    files = {
        "mylib.pth": os.path.abspath("src"),
        "mylib-1.0.dist-info/METADATA": "Metadata-Version: 2.1\\nName: mylib\\nVersion: 1.0\\n",
        "mylib-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n",
        "mylib-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(f"{wheel_directory}/mylib-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "mylib-1.0-py3-none-any.whl"
"""


@pytest.fixture
def history(project, tmp_path):
    """The commits, and a way to run bakeoff in an environment that has the library."""
    project.git("rm", "--quiet", "mylib.py", "mine.py")
    (tmp_path / "mine.py").write_text(project.plugin)
    (project.root / "src").mkdir()
    (project.root / "pyproject.toml").write_text(PYPROJECT)
    commits = []
    for number in range(12):
        source = project.library(0.02 if number >= SLOW else 0.004, 2 if number >= WRONG else 1)
        source += "def (" if number in UNBUILT else f"VERSION = {number}\n"
        commits.append(project.commit(f"step {number}", backend=BACKEND, **{"src/mylib": source}))

    folder = tmp_path / "venv"
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "shared.pth").write_text(
        f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    )
    python = folder / "bin/python"
    install = [
        "pip",
        "install",
        "--quiet",
        "--offline",
        "--no-cache",
        "--python",
        python,
        "-e",
        ".",
    ]
    subprocess.run([find_uv_bin(), *install], cwd=project.root, check=True)

    def run(*arguments):
        options = ("--plugin", "../mine.py", *project.selection[2:], "--task", "entropy", "--json")
        command = [python, "-P", "-m", "bakeoff", *arguments, *options, "--no-report"]
        done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    return commits, run


def test_compare_and_bisect_find_the_slowdown(project, history):
    commits, run = history
    project.git("checkout", "--quiet", commits[8])
    code, answer = run("compare", "--base", f"git:{commits[0]}")
    assert (code, answer["cells"][0]["verdict"]) == (1, "slower")

    code, answer = run("bisect", commits[0], "HEAD", "--trials", "3")
    assert (code, answer["commit"], answer["confirmed"]) == (0, commits[SLOW], True)
    assert answer["untested"] == []


def test_compare_and_bisect_find_the_wrong_answer_and_leave_the_working_tree(project, history):
    commits, run = history
    code, answer = run("compare", "--base", f"git:{commits[8]}")
    assert (code, answer["cells"][0]["verdict"]) == (1, "broken")

    project.write(**{"src/mylib": project.library(), "notes": "# Unsaved work"})
    state = ("status", "--porcelain", "--ignored"), ("diff",), ("reflog",), ("worktree", "list")
    before = [project.git(*command) for command in state]
    code, answer = run("bisect", commits[3], commits[11], "--trials", "1")
    assert (code, answer["commit"], answer["subject"]) == (0, commits[WRONG], "step 9")
    assert {"commit": commits[7], "mark": "skipped", "found": "error"} in answer["steps"]
    assert [project.git(*command) for command in state] == before


def test_a_culprit_on_a_merged_branch_is_found_with_the_untestable_commit_before_it(project):
    good = project.git("rev-parse", "HEAD")
    project.git("switch", "--quiet", "--create", "side")
    unbuilt = project.commit("does not build", mylib="def (")
    culprit = project.commit("[bold]wrong", mylib=project.library(scale=2))
    project.git("switch", "--quiet", "main")
    project.commit(notes="")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "side")
    done = project.run("bisect", good, "HEAD", "--task", "entropy", "--trials", "1")
    printed = " ".join(done.stdout.split())
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert f"The first bad commit: {culprit} [bold]wrong" in printed
    assert f"may be the cause: {unbuilt} does not build" in printed


def test_no_commit_is_blamed_where_nothing_regressed(project):
    project.commit(notes="")
    quickly = ("--task", "entropy", "--threshold", "9000%", "--trials", "1")
    code, answer = project.call("bisect", "HEAD~1", "HEAD", *quickly)
    assert (code, answer["commit"]) == (1, None)


@pytest.mark.parametrize(
    ("ends", "cause"),
    [
        (("HEAD", "HEAD~1"), "is not an ancestor"),
        (("main", "HEAD"), "the same commit"),
        (("v9", "HEAD"), "unknown revision 'v9'"),
    ],
)
def test_ends_that_make_no_range_are_refused(project, ends, cause):
    project.commit(notes="")
    with pytest.raises(BadInput, match=cause):
        project.call("bisect", *ends)
