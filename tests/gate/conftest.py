import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bakeoff.cli import _app

PLUGIN = """\
import mylib
from bakeoff import Backend, hookimpl

backend = Backend("mine")

@hookimpl
def entropy(p):
    return mylib.entropy(p)
"""


def library(sleep=0.004, scale=1, extra="pass"):
    """It sleeps, since a loaded machine changes that least."""
    return f"""\
import time
import numpy as np

def entropy(p):
    time.sleep({sleep})
    {extra}
    return -{scale} * np.sum(p * np.log(p), axis=-1)
"""


@dataclass
class Project:
    """A repository, with the plugin `mine` and the library that it calls."""

    root: Path
    cli: object
    plugin = PLUGIN
    library = staticmethod(library)
    selection = ("--plugin", "mine.py", "--backend", "mine", "--data", "dirichlet:rows=9,classes=4")

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def write(self, **modules):
        for name, source in modules.items():
            (self.root / f"{name}.py").write_text(source)

    def commit(self, message="change", **modules):
        self.write(**modules)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments):
        return self.cli(*arguments, *self.selection, cwd=self.root)

    def compare(self, *arguments, base="git:HEAD"):
        return self.call("compare", "--base", base, "--no-report", *arguments)

    def call(self, *arguments):
        """The exit code and the JSON, from this process, which spares the imports."""
        words = [*arguments, *self.selection, "--json"]
        done = CliRunner().invoke(_app(), words, catch_exceptions=False)
        return done.exit_code, json.loads(done.stdout)


@pytest.fixture
def project(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("BAKEOFF_CACHE", str(tmp_path / "cache"))
    made = Project(tmp_path / "project", cli)
    made.root.mkdir()
    monkeypatch.chdir(made.root)
    (made.root / ".gitignore").write_text("__pycache__\n/results\n/reports\n")
    made.git("init", "--quiet", "--initial-branch=main")
    made.commit("start", mine=PLUGIN, mylib=library())
    return made
