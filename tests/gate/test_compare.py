"""`bakeoff compare`, with real processes and a real repository."""

import json
import sys
from itertools import groupby
from xml.etree import ElementTree

import pytest

import bakeoff
from bakeoff.errors import BadInput
from bakeoff.gate.session import compare_session
from bakeoff.gate.terms import Terms
from bakeoff.plan.request import Request
from bakeoff.progress import Progress

ENTROPY = ("--task", "entropy")
# These tests are about verdicts on answers. With this, the time is the same at the first look.
ANY_TIME = ("--threshold", "9000%", "--trials", "3", "--budget", "0")


def verdicts(answer):
    return {cell["case"].partition("/")[0]: cell["verdict"] for cell in answer["cells"]}


def test_an_uncommitted_slowdown_by_waiting_fails_in_every_output(project, tmp_path):
    project.write(mylib=project.library(sleep=0.012))
    files = ("--markdown", tmp_path / "new/summary.md", "--junit", tmp_path / "junit.xml")
    done = project.run("compare", "--base", "git:main", *ENTROPY, *files)

    assert done.returncode == 1, done.stderr
    assert "mine on entropy/dirichlet:rows=9,classes=4 is slower" in done.stdout
    assert "**The gate failed.**" in (tmp_path / "new/summary.md").read_text()
    assert ElementTree.parse(tmp_path / "junit.xml").find("*/*/failure").get("type") == "slower"
    [page] = (project.root / "reports").glob("*-compare.html")
    assert "The gate failed." in page.read_text()

    trials = bakeoff.load(project.root / "results")
    assert set(trials.backend) == {"mine"} and set(trials.status) == {"ok"}
    assert list(trials.trial) == list(range(len(trials))) and len(trials) >= 8
    assert trials.seconds.min() >= 0.012 and trials.dirty.all()


def test_the_sides_alternate_on_one_core_in_fresh_processes_with_like_arrays(project, tmp_path):
    log = tmp_path / "calls"
    source = f"""
import os
TABLE = np.zeros(4096)

def note(p):
    place = TABLE.ctypes.data % 4096
    with open({str(log)!r}, "a") as log:
        print([SIDE, os.getppid(), sorted(os.sched_getaffinity(0)), place], file=log)
"""
    source = project.library(extra="note(p)") + source
    project.commit(mylib=f"{source}SIDE = 0\n")
    project.write(mylib=f"{source}SIDE = 1  # {'A longer file moves the heap. ' * 99}\n")
    project.compare(*ENTROPY, "--threshold", "9000%", "--trials", "4", "--budget", "0")

    calls = [json.loads(line) for line in log.read_text().splitlines()]
    parents = list(dict.fromkeys((parent, side) for side, parent, _, _ in calls))
    assert len(parents) == 8
    assert [side for _, side in parents[::2]] in ([0, 1, 0, 1], [1, 0, 1, 0])
    for first, second in zip(parents[2::2], parents[3::2], strict=True):
        pair = [call for call in calls if call[1] in (first[0], second[0])]
        assert [len(list(run)) for _, run in groupby(call[0] for call in pair)][-4:] == [1] * 4
        assert len({tuple(cores) for _, _, cores, _ in pair}) == 1 and len(pair[0][2]) == 1
        assert pair[-1][3] == pair[-2][3]


def test_identical_code_passes_and_only_the_repositorys_backends_are_compared(project):
    (project.root / "s.toml").write_text(
        '[[case]]\ntask = "entropy"\ndata = "dirichlet"\nbackends = ["mine", "numpy"]\n'
    )
    options = ("s.toml", "--plugin", "mine.py", "--threshold", "50%", "--strict", "--no-report")
    done = project.cli("compare", "--base", "git:HEAD", *options, "--json", cwd=project.root)
    [cell] = json.loads(done.stdout)["cells"]
    assert (done.returncode, cell["backend"], cell["verdict"]) == (0, "mine", "same")
    assert cell["low"] <= cell["ratio"] <= cell["high"] < 1.5
    assert "left out, as they use no code from this repository: numpy" in done.stderr


def test_wrong_gone_and_new_cells_are_told_apart(project):
    cross = "\n@hookimpl\ndef cross_entropy(p, q):\n    return -(p * mylib.np.log(q)).sum(-1)\n"
    kl = "\n@hookimpl\ndef kl_divergence(p, q):\n    return (p * mylib.np.log(p / q)).sum(-1)\n"
    project.commit(mine=project.plugin + cross)
    project.write(mine=project.plugin + kl, mylib=project.library(sleep=0, scale=2))
    code, answer = project.compare(*ANY_TIME)
    assert code == 1
    assert verdicts(answer) == {
        "entropy": "broken",
        "kl_divergence": "new",
        "cross_entropy": "broken",
    }
    assert [cell["ratio"] for cell in answer["cells"]] == [None] * 3


def test_losing_the_only_hook_is_broken_and_not_bad_input(project):
    project.write(mine=project.plugin.replace("def entropy(p)", "def cross_entropy(p)"))
    code, answer = project.compare(*ENTROPY, *ANY_TIME)
    assert (code, verdicts(answer)) == (1, {"entropy": "broken"})


def test_a_head_that_dies_in_the_middle_of_its_turns_is_broken(project):
    pinned = "len(__import__('os').sched_getaffinity(0)) == 1"
    project.write(mylib=project.library(extra=f"{pinned} and __import__('os')._exit(0)"))
    code, answer = project.compare(*ENTROPY, *ANY_TIME)
    assert (code, answer["cells"][0]["head"]["status"]) == (1, "crashed")


def test_a_fix_is_new_and_passes(project):
    project.commit(mylib=project.library(scale=2))
    project.write(mylib=project.library())
    code, answer = project.compare(*ENTROPY, *ANY_TIME)
    assert (code, verdicts(answer)) == (0, {"entropy": "new"})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"extra": "np.ones(4_000_000)"}, "peak memory went from"),
        ({"sleep": "0.02 * (p.tobytes() not in SEEN)", "extra": "SEEN.add(p.tobytes())"}, "cached"),
    ],
    ids=["memory", "cache"],
)
def test_a_head_that_is_right_but_worse_fails_however_fast(project, change, reason):
    project.write(mylib=project.library(**change) + "SEEN = set()\n")
    code, answer = project.compare(*ENTROPY, *ANY_TIME)
    [cell] = answer["cells"]
    assert (code, cell["verdict"], cell["head"]["status"]) == (1, "worse", "ok")
    assert reason in cell["reasons"][0]


def test_a_plugins_own_task_is_gated_on_its_own_metric_and_the_suites_check(project):
    plugin = """
import numpy as np
import mylib
from bakeoff import Backend, Margin, Metric, Problem, Task, Verdict, hookimpl

backend = Backend("mine")

def spec():
    def total(x): ...
    return total

@hookimpl
def bakeoff_tasks():
    judge = lambda problem: lambda output: Verdict({"score": float(output)})
    prepare = lambda dataset, params, seed: Problem({"x": np.ones(3)})
    return [Task(spec(), prepare, judge, [Metric("score", "", "higher", Margin(0.1))])]

@hookimpl
def total(x):
    return mylib.SCORE
"""
    project.commit(mine=plugin, mylib="SCORE = 10.0\n")
    project.write(mylib="SCORE = 8.0\n")
    suite = '[[case]]\ntask = "total"\ndata = ["dirichlet"]\n'
    suite += '[[case]]\ntask = "total"\ndata = "logits"\nmin = { score = 9 }\n'
    (project.root / "s.toml").write_text(suite)
    options = ("s.toml", "--plugin", "mine.py", "--base", "git:HEAD", "--json", "--no-report")
    done = project.cli("compare", *options, *ANY_TIME, cwd=project.root)
    first, second = json.loads(done.stdout)["cells"]
    assert (first["verdict"], first["reasons"]) == ("worse", ["score went from 10 to 8"])
    assert second["verdict"] == "broken" and "below the min of 9" in second["reasons"][0]
    assert bakeoff.load(project.root / "results").fails_run.sum() == 1


def test_a_base_that_reaches_into_the_working_tree_does_not_pass_as_new(project):
    reach = f"__import__('runpy').run_path({str(project.root / 'helper.py')!r})"
    project.commit(mylib=project.library(extra=reach), helper="")
    code, answer = project.compare(*ENTROPY, *ANY_TIME)
    assert code == 1 and "compared with itself" in answer["cells"][0]["reasons"][0]


def test_an_open_cell_fails_when_strict_and_can_be_resumed(project):
    short = (*ENTROPY, "--strict", "--threshold", "9000%", "--trials", "2")
    code, answer = project.compare(*short, "--budget", "0")
    assert (code, verdicts(answer)) == (1, {"entropy": "inconclusive"})

    code, answer = project.compare(*short, "--resume")
    assert (code, verdicts(answer)) == (0, {"entropy": "same"})
    trials = bakeoff.load("results")
    assert trials.run_id.nunique() == 1 and len(trials) == answer["cells"][0]["pairs"]

    project.write(mylib=project.library(sleep=0.001))
    with pytest.raises(BadInput, match="cannot resume"):
        project.compare(*short, "--resume")


def test_another_interpreter_can_be_the_base(project):
    code, answer = project.compare(*ENTROPY, *ANY_TIME, base=f"python:{sys.executable}")
    assert code == 0 and answer["cells"][0]["pairs"] == 3


def test_a_stored_run_shows_a_large_slowdown_and_says_that_no_turns_were_taken(project):
    project.write(mylib=project.library(sleep=0.01))
    base = project.call("run", *ENTROPY, "--no-report")[1]["run_id"]
    project.write(mylib=project.library(sleep=0.08))
    code, answer = project.compare(*ENTROPY, base=f"run:{base}")
    assert (code, verdicts(answer)) == (1, {"entropy": "slower"})
    assert "did not take turns" in answer["notes"][0]

    (project.root / "mine.py").unlink()
    both = ("--base", "run:latest", "--head", f"run:{base}", "--json", "--no-report")
    done = project.cli("compare", *both, cwd=project.root)
    assert (done.returncode, verdicts(json.loads(done.stdout))) == (0, {"entropy": "faster"})
    assert len(list((project.root / "results").iterdir())) == 2

    with pytest.raises(BadInput, match="the same run"):
        compare_session(Request(), Terms.of(f"run:{base}", f"run:{base}"), Progress())

    other = ("--base", f"run:{base}", "--backend", "numpy", "--task", "kl_divergence")
    done = project.cli("compare", *other, cwd=project.root)
    assert done.returncode == 2 and "shares no cell" in done.stderr
    assert len(list((project.root / "results").iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--base", "git:nowhere"), "unknown revision 'nowhere'"),
        (("--base", "git:HEAD~2"), "mine.py is not in the repository"),
        (("--base", "git:HEAD~1"), "SyntaxError"),
        (("--base", "run:nothing"), "no stored runs"),
        (("--base", "git:HEAD", "--junit", "."), "is a folder"),
    ],
)
def test_bad_input_is_refused_with_nothing_written(project, arguments, cause):
    project.git("rm", "--quiet", "mine.py")
    project.commit()
    project.commit(mine=project.plugin, mylib="def (")
    project.commit(mylib=project.library())
    with pytest.raises(BadInput, match=cause):
        project.call("compare", *ENTROPY, *arguments)
    assert not (project.root / "results").exists() and not (project.root / "reports").exists()


def test_a_folder_that_is_no_repository_is_refused(cli, tmp_path):
    done = cli(
        "compare", "--base", "git:HEAD", env={"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)}
    )
    assert done.returncode == 2 and "git repository" in done.stderr
    assert not list(tmp_path.iterdir())
