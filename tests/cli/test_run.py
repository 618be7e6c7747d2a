"""The command, as a user meets it."""

import contextlib
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

README = (Path(__file__).parents[2] / "README.md").read_text()
SMALL = ("run", "--task", "entropy", "--trials", "2")


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(re.search(r"```python\n(# mine\.py.*?)```", README, re.DOTALL)[1])
    return path


def test_the_readmes_plugin_is_ok_and_ends_with_the_tables_and_the_report(cli, mine, tmp_path):
    done = cli(*SMALL, "--plugin", "mine.py", "--backend", "mine", "--backend", "numpy")
    assert done.returncode == 0
    assert re.search(r"^ +mine +[\d.]+ .s .* ok", done.stdout, re.MULTILINE)
    assert (tmp_path / done.stdout.split()[-1]).read_text().startswith("<!")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "[4/4] " in done.stderr and "\x1b" not in done.stdout + done.stderr


def test_the_same_plugin_in_bits_is_wrong_never_wins_and_exits_1(cli, mine, tmp_path):
    mine.write_text("print('noise')\n" + mine.read_text().replace("np.log(", "np.log2("))
    done = cli(*SMALL, "--plugin", mine, "--backend", "mine", "--backend", "numpy", "--json")
    run = json.loads(done.stdout)
    cells = {cell["backend"]: cell for cell in run["cells"]}
    assert done.returncode == 1
    assert [cells["mine"][key] for key in ("status", "winner", "seconds")] == ["wrong", False, None]
    assert cells["numpy"]["winner"] and cells["numpy"]["message"] is None
    assert set(pd.read_parquet(tmp_path / run["results"]).run_id) == {run["run_id"]}
    assert (tmp_path / run["report"]).exists()


def test_three_libraries_embed_real_digits(cli):
    backends = ("--backend", "numpy", "--backend", "sklearn", "--backend", "fitsne")
    sample = ("--data", "digits", "--param", "sample=200", "--trials", "1")
    done = cli("run", "--task", "tsne", *sample, *backends, "--json", "--no-report")
    statuses = {cell["backend"]: cell["status"] for cell in json.loads(done.stdout)["cells"]}
    if statuses["fitsne"] == "unavailable":
        pytest.skip("FIt-SNE is not installed")
    assert statuses == {"numpy": "ok", "sklearn": "ok", "fitsne": "ok"}


def test_an_unavailable_backend_fails_the_run_only_if_it_was_named(cli, plugin, tmp_path):
    plugin("absent", "raise Unavailable('no device')\n@hookimpl\ndef entropy(p): ...")
    (tmp_path / "s.toml").write_text(
        '[[case]]\ntask="entropy"\ndata="dirichlet:rows=5"\nbackends=["numpy", "absent"]'
    )
    command = ("run", "s.toml", "--plugin", "absent.py", "--no-report")
    unnamed = cli(*command)
    assert unnamed.returncode == 0 and "no device" in unnamed.stdout
    assert cli(*command, "--backend", "numpy", "--backend", "absent").returncode == 1


def test_a_run_with_no_ok_cell_fails(cli, plugin):
    plugin("shy", "@hookimpl\ndef entropy(p):\n    raise Unsupported('not this')")
    assert cli(*SMALL, "--plugin", "shy.py", "--backend", "shy", "--no-report").returncode == 1


@pytest.mark.parametrize(
    "arguments", [("--task", "entropi"), ("--trials", "many"), ("--tsak", "x")]
)
def test_bad_usage_exits_2_without_a_traceback_or_a_file(cli, tmp_path, arguments):
    done = cli("run", "--json", *arguments)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert done.stderr and "Traceback" not in done.stderr


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    ours, theirs = pty.openpty()
    variables = {name: value for name, value in os.environ.items() if name != "CI"}
    command = [sys.executable, "-m", "bakeoff", *SMALL, "--backend", "numpy", "--no-report"]
    with subprocess.Popen(
        command, cwd=tmp_path, env={**variables, "TERM": "xterm"}, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert re.search(r"━.*1/2.*about \d+:\d\d left", shown.decode())


def test_backends_says_what_each_can_do_and_how_to_get_the_rest(cli, plugin):
    plugin(
        "needy",
        'backend = Backend("needy", requires=["no-such-thing"])\n@hookimpl\ndef tsne(): ...',
    )
    listed = {
        b["name"]: b for b in json.loads(cli("backends", "--plugin", "needy.py", "--json").stdout)
    }
    assert listed["numpy"]["available"] and len(listed["numpy"]["tasks"]) == 6
    assert (listed["needy"]["status"], listed["needy"]["tasks"]) == ("unavailable", ["tsne"])
    assert "pip install no-such-thing" in listed["needy"]["message"]


def test_help_imports_nothing_heavy(cli):
    done = cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and "run" in done.stdout
    assert not imported & {"numpy", "pandas", "pyarrow", "pydantic", "rich"}
