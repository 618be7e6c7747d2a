"""Three gates on the same work. Each compares a scratch repository's HEAD with the commit before.

A gate returns, for each cell, a dict with its `verdict`.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

CELLS = 20
PLUGIN = """\
import gatework
from bakeoff import Backend, hookimpl

backend = Backend("work")

@hookimpl
def entropy(p):
    return gatework.entropy(len(p) - 2, p)
"""
CASE = """\
[[case]]
task = "entropy"
data = "dirichlet:rows={rows},classes=4"
name = "{cell}"
backends = ["work"]
"""
PYTEST = f"""\
import gatework, numpy as np, pytest

@pytest.mark.parametrize("cell", range({CELLS}))
def test_cell(benchmark, cell):
    benchmark(gatework.entropy, cell, np.full((cell + 2, 4), 0.25))
"""
ASV = f"""\
import gatework, numpy as np

class Work:
    params = [list(range({CELLS}))]

    def setup(self, cell):
        self.p = np.full((cell + 2, 4), 0.25)

    def time_cell(self, cell):
        gatework.entropy(cell, self.p)
"""
# Its environment borrows this one's packages, and installing a commit is copying two files.
ASV_INSTALL = """\
import shutil, sys, sysconfig
from pathlib import Path

packages = Path(sysconfig.get_path("purelib"))
(packages / "borrowed.pth").write_text(sys.argv[2])
shutil.rmtree(packages / "__pycache__", ignore_errors=True)
for name in ("gatework.py", "planted.py"):
    shutil.copy(Path(sys.argv[1], name), packages)
"""
ASV_SETTINGS = {
    "version": 1,
    "project": "gatework",
    "repo": "../repository",
    "branches": ["main"],
    "environment_type": "virtualenv",
    "build_command": [],
    "uninstall_command": [],
    "install_command": [
        f"python {{conf_dir}}/install.py {{build_dir}} {sysconfig.get_path('purelib')}"
    ],
}


def set_up(folder: Path) -> None:
    """Write each gate's own files."""
    cases = [CASE.format(cell=cell, rows=cell + 2) for cell in range(CELLS)]
    files = {
        "repository/plugin.py": PLUGIN,
        "repository/suite.toml": "\n".join(cases),
        "repository/test_work.py": PYTEST,
        "asv/benchmarks/__init__.py": "",
        "asv/benchmarks/work.py": ASV,
        "asv/install.py": ASV_INSTALL,
        "asv/asv.conf.json": json.dumps(ASV_SETTINGS),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def python(folder: Path, *arguments: str, **variables: str) -> str:
    """Exit code 1 is a gate's way of failing the build."""
    done = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=folder,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout if arguments[0] == "bakeoff" else done.stdout + done.stderr


def git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=bakeoff", "-c", "user.email=bakeoff@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder / "repository", check=True)


def bakeoff(folder: Path, seed: int) -> list[dict]:
    """At its defaults. Each cell also has its pairs' ratios and costs, and head's times."""
    from bakeoff.store.reading import read_run

    output = python(
        folder / "repository",
        *("bakeoff", "compare", "suite.toml", "--plugin", "plugin.py", "--base", "git:HEAD~1"),
        *("--seed", str(seed), "--json"),
        BAKEOFF_CACHE=str(folder / "cache"),
    )
    answer = json.loads(output)
    rows = read_run(folder / "repository" / answer["results"], outputs=False)
    cells = []
    for cell in answer["cells"]:
        own = [row for row in rows if row.case == cell["case"]]
        pairs = [row.extra["base"] for row in own]
        cells.append(
            {
                "verdict": cell["verdict"],
                "ratios": [round(pair["ratio"], 4) for pair in pairs],
                "took": round(sum(pair["took"] for pair in pairs) / len(pairs), 3),
                "own": [float(f"{row.extra['own_seconds']:.3g}") for row in own[:5]],
                "wall": [float(f"{row.seconds:.3g}") for row in own[:5]],
            }
        )
    return cells


def pytest_benchmark(folder: Path, seed: int) -> list[dict]:
    """Base is saved, and then head is held to it with `--benchmark-compare-fail=mean:5%`."""
    command = ["pytest", "test_work.py", "-q", f"--benchmark-storage={folder}/saved-{seed}"]
    git(folder, "checkout", "--quiet", "HEAD~1")
    python(folder / "repository", *command, "--benchmark-autosave")
    git(folder, "checkout", "--quiet", "main")
    gate = ["--benchmark-compare", "--benchmark-compare-fail=mean:5%"]
    output = python(folder / "repository", *command, *gate)
    if "Comparing against" not in output:
        raise RuntimeError(output)
    return _verdicts(output, r"test_cell\[(\d+)\] \(.*?\) - Field", "Performance has regressed")


def asv(folder: Path, seed: int) -> list[dict]:
    """`asv continuous`, with its factor of 1.1 and its interleaved rounds."""
    home = {"HOME": str(folder / "asv")}
    python(folder / "asv", "asv", "machine", "--yes", **home)
    output = python(folder / "asv", "asv", "continuous", "main~1", "main", **home)
    if "failed" in output or not re.search("SIGNIFICANTLY", output):
        raise RuntimeError(output)
    return _verdicts(output, r"^\| \+ .*time_cell\((\d+)\)", "PERFORMANCE DECREASED")


def _verdicts(output: str, slower_cell: str, failure: str) -> list[dict]:
    slower = re.findall(slower_cell, output, re.MULTILINE)
    if bool(slower) != (failure in output):
        raise RuntimeError(output)
    return [{"verdict": "slower" if str(cell) in slower else "same"} for cell in range(CELLS)]


GATES = {"bakeoff": bakeoff, "pytest-benchmark": pytest_benchmark, "asv": asv}
