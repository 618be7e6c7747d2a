"""Whatever a backend does, it ends as a row of its own and the other cells complete."""

import json
from pathlib import Path

import psutil
import pytest

import bakeoff

FAULTY = Path(__file__).with_name("faulty.py")

FAULTS = {
    "none": ("ok", None),
    "raises": ("error", "ZeroDivisionError: no luck (faulty.py:"),
    "raises_undecodable": ("error", "bad \\udcff name"),
    "raises_unprintable": ("error", "Odd"),
    "raises_later": ("error", "second call"),
    "interrupts": ("error", "KeyboardInterrupt"),
    "recurses": ("error", "RecursionError"),
    "declines": ("unsupported", "too many rows"),
    "sys_exit": ("crashed", "sys.exit(0)"),
    "os_exit": ("crashed", "exit code 0, before it had answered. It last printed:\nlast words"),
    "aborts": ("crashed", "SIGABRT"),
    "segfaults": ("crashed", "SIGSEGV"),
    "kills_its_group": ("crashed", "SIGKILL"),
    "closes_descriptors": ("crashed", "its process"),
    "leaves_children": ("ok", None),
    "leaves_a_thread": ("ok", None),
    "reads_stdin": ("error", "EOFError"),
    "eats_memory": ("crashed", "memory limit of 0.5 GB"),
    "prints_a_gigabyte": ("ok", None),
    "returns_a_gigabyte": ("wrong", "1,073,741,824 bytes"),
    "returns_none": ("wrong", "returned None"),
    "returns_text": ("wrong", "the str '1.27'"),
    "returns_objects": ("wrong", "dtype object"),
    "writes_input": ("wrong", "changed its input: p[3, 1]"),
    "changes_state": ("ok", None),
}
HANGS = ["hangs", "hangs_in_c", "ignores_sigterm"]


def run_faults(folder, faults, **options):
    suite = folder / "suite.toml"
    suite.write_text(
        '[[case]]\ntask = "entropy"\ndata = "dirichlet:rows=20,classes=4"\ntrials = 2\n'
        f"options = {{ faulty = {{ fault = {json.dumps(list(faults))} }} }}\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULTY_PIDS", str(folder / "pids"))
        bakeoff.run(
            suite,
            plugins=[FAULTY],
            backends=["faulty", "numpy"],
            results=folder / "results",
            report=False,
            **options,
        )
    return bakeoff.load(folder / "results")


def survivors(folder):
    pids = [int(pid) for pid in (folder / "pids").read_text().split()]
    assert pids
    return [pid for pid in pids if psutil.pid_exists(pid)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("faults")


@pytest.fixture(scope="module")
def trials(folder):
    return run_faults(folder, FAULTS, memory=0.5, timeout=120)


@pytest.mark.xdist_group("faults")
class TestOneRunOfEveryFault:
    @pytest.mark.parametrize("fault", FAULTS)
    def test_the_fault_gets_its_status_and_message(self, trials, fault):
        status, words = FAULTS[fault]
        rows = trials[trials.backend == f"faulty[fault={fault}]"]
        assert list(rows.status) == (["ok", "ok"] if status == "ok" else [status])
        assert rows.message.isna().all() if words is None else words in rows.message.iloc[0]
        assert rows.fails_run.any() == (status not in ("ok", "unsupported"))

    def test_the_honest_backend_beside_them_completes(self, trials):
        assert list(trials[trials.backend == "numpy"].status) == ["ok", "ok"]

    def test_nothing_that_they_started_is_left_alive(self, trials, folder):
        assert survivors(folder) == []


def test_a_hang_is_stopped_at_the_timeout_with_its_children(tmp_path):
    trials = run_faults(tmp_path, [*HANGS, "none"], timeout=3).set_index("backend")
    for fault in HANGS:
        row = trials.loc[f"faulty[fault={fault}]"]
        assert (row.status, row.message) == ("timeout", "stopped at the timeout of 3 s")
    assert list(trials.loc["faulty[fault=none]"].status) == ["ok", "ok"]
    assert survivors(tmp_path) == []


HOOK = "\n@hookimpl\ndef entropy(p):\n    return right_entropy(p)\n"


def test_a_failure_at_import_is_one_row_and_hides_no_other_plugin(plugin, tmp_path):
    expected = {
        "raises": (
            "raise RuntimeError('bad start')",
            "error",
            "at import: RuntimeError: bad start",
        ),
        "exits": ("import os; os._exit(0)", "crashed", "exit code 0"),
        "segfaults": ("import ctypes; ctypes.string_at(0)", "crashed", "SIGSEGV"),
        "hangs": ("import time; time.sleep(600)", "timeout", "timeout of 4 s"),
        "lacks": ("import no_such_library", "unavailable", "pip install no_such_library"),
        "refuses": ("raise Unavailable('needs a GPU')", "unavailable", "needs a GPU"),
        "unparsable": ("def (", "error", "SyntaxError"),
    }
    plugins = [plugin(name, line + HOOK) for name, (line, _, _) in expected.items()]
    trials = bakeoff.run(
        data="dirichlet:rows=5",
        tasks="entropy",
        plugins=[*plugins, plugin("sound", HOOK)],
        backends=[*expected, "sound"],
        trials=1,
        timeout=4,
        results=tmp_path / "results",
        report=False,
    ).set_index("backend")
    assert trials.status.to_dict() == {"sound": "ok", **{k: v[1] for k, v in expected.items()}}
    for name, (_, _, words) in expected.items():
        assert words in trials.message[name]


def test_a_backend_that_kills_its_parent_loses_only_that_case(plugin, tmp_path):
    source = """
        import os, signal, time

        @hookimpl
        def entropy(p):
            if len(p) == 5:
                os.kill(os.getppid(), signal.SIGKILL)
                time.sleep(600)
            return right_entropy(p)
    """
    trials = bakeoff.run(
        data=["dirichlet:rows=5", "dirichlet:rows=6"],
        tasks="entropy",
        plugins=plugin("killer", source),
        backends="killer",
        trials=1,
        results=tmp_path / "results",
        report=False,
    )
    assert list(trials.status) == ["crashed", "ok"]


def test_the_timeout_covers_one_call_and_not_the_wait_for_a_turn(plugin, tmp_path):
    source = """
        import time
        backend = Backend("slow", options={"copy": 0})

        @hookimpl
        def entropy(p):
            time.sleep(0.6)
            return right_entropy(p)
    """
    (tmp_path / "suite.toml").write_text(
        '[[case]]\ntask = "entropy"\ndata = "dirichlet:rows=5"\ntrials = 2\n'
        "options = { slow = { copy = [1, 2, 3] } }"
    )
    trials = bakeoff.run(
        tmp_path / "suite.toml",
        plugins=plugin("slow", source),
        backends="slow",
        timeout=3,
        results=tmp_path / "results",
        report=False,
    )
    assert list(trials.status) == ["ok"] * 6
