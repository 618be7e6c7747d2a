"""The examples of the tutorial, the plugin reference and examples/ run as they are written."""

import dataclasses
import inspect
import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from uv import find_uv_bin

import bakeoff
from bakeoff import hookspecs
from bakeoff.environments.installer import index_options

ROOT = Path(__file__).parents[1]


@pytest.fixture
def shell(tmp_path):
    """Runs commands in the folder `work`, in an environment that a test may install into."""
    venv.create(env := tmp_path / "env", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": env}))
    (packages / "shared.pth").write_text(
        f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    )
    # uv stands in for pip, which takes many times as long.
    uv_options = shlex.join(["--no-deps", "--python", str(env), *index_options()])
    prelude = f"""set -e
        bakeoff() {{ python -P -m bakeoff "$@"; }}
        pytest() {{ python -P -m pytest "$@"; }}
        pip() {{ {shlex.quote(find_uv_bin())} pip "$@" {uv_options}; }}
    """
    variables = {"PATH": f"{env / 'bin'}:{os.environ['PATH']}", "COLUMNS": "200"}
    variables["BAKEOFF_CACHE"] = str(tmp_path / "cache")

    def run(commands, expected=0):
        done = subprocess.run(
            ["bash", "-c", prelude + commands],
            cwd=run.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
        )
        assert done.returncode == expected, commands + done.stdout + done.stderr
        return done.stdout

    run.folder = tmp_path / "work"
    run.folder.mkdir()
    return run


def blocks(page):
    return re.findall(r"```(python|toml|sh)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def follow(page, shell):
    """Saves each file under the name on its first line, and runs each command."""
    printed = ""
    for language, text in blocks(page):
        if language == "sh":
            printed += shell(text)
        else:
            (shell.folder / text.partition("\n")[0].removeprefix("# ")).write_text(text)
    return printed


def statuses(folder):
    trials = bakeoff.load(folder / "results")
    return dict(zip(trials.backend, trials.status, strict=True))


def test_the_tutorial_can_be_followed(shell):
    printed = follow("docs/tutorial.md", shell)

    assert re.search(r"rows +178\n +features +13\n +classes +3", printed)
    assert "1 passed" in printed
    assert re.search(r"speedy +3 ok", printed)
    older = "sklearn@with:scikit-learn==1.7.2"
    assert statuses(shell.folder) == {"mine": "ok", "sklearn": "ok", older: "ok"}
    versions = bakeoff.load(shell.folder / "results").groupby("backend").backend_version.first()
    assert versions[older] == "1.7.2"


def test_the_plugin_references_examples_run(shell):
    printed = follow("docs/plugins.md", shell)

    assert statuses(shell.folder) == {"sharp[order=C]": "ok", "sharp[order=F]": "ok"}
    assert re.search(r"middle +1 ok", printed)
    assert len(json.loads((shell.folder / "times.json").read_text())["benchmarks"]) == 2


def test_every_hook_and_every_public_field_is_documented():
    page = (ROOT / "docs/plugins.md").read_text()
    hooks = [hook for hook in vars(hookspecs).values() if hasattr(hook, "bakeoff_spec")]
    calls = [f"`{h.__name__}({', '.join(inspect.signature(h).parameters)})`" for h in hooks]
    kinds = ("Backend", "Task", "Problem", "Verdict", "Metric", "Margin", "Parameter")
    fields = [f"`{f.name}`" for kind in kinds for f in dataclasses.fields(getattr(bakeoff, kind))]
    common = [f"| `{name}` |" for name in hookspecs.COMMON_ARGUMENTS]

    assert len(hooks) >= 12
    assert [hook.__name__ for hook in hooks if not hook.__doc__] == []
    assert [text for text in (*calls, *fields, *common) if text not in page] == []


def test_a_task_from_outside_is_run_reported_and_compared(shell):
    shutil.copytree(ROOT / "examples/kmeans", shell.folder, dirs_exist_ok=True)
    shell("git init -q; git add .; git -c user.name=A -c user.email=a@example.com commit -qm one")
    (_, measure), (_, compare) = blocks("examples/kmeans/README.md")

    shell(measure)

    assert set(statuses(shell.folder).items()) == {
        (name, "ok")
        for name in ("lloyd", "sklearn-kmeans[algorithm=lloyd]", "sklearn-kmeans[algorithm=elkan]")
    }
    (report,) = (shell.folder / "reports").glob("*.html")
    assert "the mean squared distance from a row to its cluster" in report.read_text()

    # A start that is worse, and an end that is still a fixed point: right, but not as good.
    lloyd = shell.folder / "lloyd.py"
    lloyd.write_text(lloyd.read_text().replace("centres.copy(), None", "centres[:-2].copy(), None"))
    grid = " --data grid:rows=500,side=3 --no-report --json"
    (cell,) = json.loads(shell(compare.strip() + grid, expected=1))["cells"]
    assert (cell["backend"], cell["verdict"]) == ("lloyd", "worse")


def test_the_kmeans_judge_refuses_what_lloyds_algorithm_cannot_end_with():
    task = ROOT / "examples/kmeans/kmeans_task.py"
    case = {"X": [[0], [1], [10], [11]], "centres": [[0], [11]], "plugins": task}
    right = bakeoff.judge("kmeans", [0, 0, 1, 1], **case)
    assert (right.ok, right.metrics["inertia"]) == (True, 0.25)
    for labels, reason in [
        ([0, 1, 1, 1], "1 rows are nearer"),
        ([0, 0, 0, 0], "was 0.5 at the start"),
        ([0, 0, 2, 2], "cluster numbers below 2"),
    ]:
        assert reason in bakeoff.judge("kmeans", labels, **case).reasons[0]


def test_a_plugins_check_can_fail_a_run(tmp_path):
    example = ROOT / "examples/kmeans"
    (tmp_path / "suite.toml").write_text(
        '[[case]]\ntask = "kmeans"\nname = "spare"\nempty_clusters = 0\nparams.clusters = 3\n'
        "data = { X = [[0], [1], [10], [11]], centres = [[0], [11], [99]] }"
    )
    plugins = [example / "kmeans_task.py", example / "lloyd.py"]
    options = {"trials": 1, "results": tmp_path / "results", "report": False}
    (trial,) = bakeoff.run(tmp_path / "suite.toml", plugins=plugins, **options).itertuples()
    assert (trial.status, trial.fails_run) == ("ok", True)
    assert list(trial.misses) == ["1 clusters are empty, and only 0 may be"]
