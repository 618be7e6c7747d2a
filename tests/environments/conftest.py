import os
import site
import subprocess
import sys
import sysconfig
import textwrap
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from uv import find_uv_bin

from bakeoff.environments.installer import index_options

# The plugin reports, as a setting's default, which of the library's versions it imported.
PLUGIN = """\
import numpy as np
import mylib
from bakeoff import Backend, hookimpl

backend = Backend("mine", options={"mark": mylib.MARK})

@hookimpl
def entropy(p):
    return -np.sum(p * np.log(np.where(p > 0, p, 1)), axis=-1)
"""


@dataclass
class Repo:
    root: Path
    plugin = PLUGIN

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(textwrap.dedent(text))

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "change")
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Every file, those of .git too."""
        paths = (p for p in self.root.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
        return {path: path.read_bytes() for path in paths}


@dataclass
class Venv:
    folder: Path

    @property
    def python(self):
        return self.folder / "bin" / "python"

    @property
    def packages(self):
        return Path(sysconfig.get_path("purelib", "venv", {"base": self.folder}))

    def install(self, *arguments):
        command = [find_uv_bin(), "pip", "install", "--quiet", "--no-deps", *index_options()]
        subprocess.run([*command, "--python", self.python, *arguments], check=True)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BAKEOFF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "environments"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty repository, which is the current folder."""
    made = Repo(tmp_path / "my repo")
    made.write({".gitignore": "__pycache__\n*.egg-info\n*.so\nbuild\n.venv\n_version.py\n"})
    made.git("init", "--quiet", "--initial-branch=main")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def make_venv():
    """An environment that takes what it lacks from the tests' own, or else has NumPy alone."""

    def make(folder, *, numpy_only=False):
        venv.create(folder, symlinks=True)
        made = Venv(folder)
        if numpy_only:
            for part in Path(site.getsitepackages()[0]).glob("numpy*"):
                (made.packages / part.name).symlink_to(part)
        else:
            line = f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n"
            (made.packages / "zz_shared.pth").write_text(line)
        return made

    return make


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """Writes a wheel into a folder that pip's settings name as the only index."""
    folder = tmp_path / "wheels"
    folder.mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))

    def write(name, version, source="", requires=()):
        info = f"{name}-{version}.dist-info"
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        files = {
            f"{name}.py": source,
            f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *lines, ""]),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{n},,\n" for n in [*files, f"{info}/RECORD"])
        path = folder / f"{name}-{version}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as archive:
            for inner, text in files.items():
                archive.writestr(inner, text)
        return path

    import numpy

    write("numpy", numpy.__version__)  # Only ever asked for its requirements.
    return write


@pytest.fixture
def survey():
    """What a host in that environment finds for each name; ``head:NAME`` is the working tree."""

    def ask(python, *names, plugins=()):
        import json

        script = Path(__file__).with_name("survey.py")
        command = [python or sys.executable, "-P", script, json.dumps(list(map(str, plugins)))]
        done = subprocess.run([*command, *names], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return ask
