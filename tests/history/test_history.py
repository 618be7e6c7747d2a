import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import bakeoff
from bakeoff.history.imported import import_files
from bakeoff.history.reading import read_trends
from bakeoff.store.trial import Trial
from bakeoff.store.writing import recording

TASK = {"metrics": [{"name": "kl", "better": "lower", "matters": {"relative": 0.03}}]}


def store(folder, number, seconds, **columns):
    usual = {
        "run_id": f"run{number:02}",
        "started": datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=number),
        "commit": f"{number:02}" * 20,
        "machine": "laptop",
        "task": "tsne",
        "case": "tsne/digits",
        "backend": "mine",
        "status": "ok",
        "versions": {"numpy": "2.0"},
        "metrics": {"kl": 0.7},
        "extra": {"task": TASK},
    }
    noise = np.random.default_rng(number).normal(1, 0.01, 3)
    with recording(folder / f"run{number:02}.parquet") as journal:
        for trial, factor in enumerate(noise):
            journal.append(Trial(**{**usual, **columns}, trial=trial, seconds=seconds * factor))


def test_changes_name_the_commits_and_the_library_that_changed_there(tmp_path, cli):
    for number in range(16):
        store(
            tmp_path / "results",
            number,
            1.5 if number >= 6 else 1.0,
            versions={"numpy": "2.1" if number >= 6 else "2.0", "scipy": "1.14"},
            metrics={"kl": 0.9 if number >= 10 else 0.7},
            status="wrong" if number == 15 else "ok",
            backend="[bold]</script>",
        )
    found = json.loads(cli("history", "--json").stdout)
    changes = [(c["figure"], c["from_commit"][:2], c["to_commit"][:2]) for c in found["changes"]]
    assert changes == [("seconds", "05", "06"), ("kl", "09", "10"), ("status", "14", "15")]
    assert [change["versions"] for change in found["changes"]] == [
        {"numpy": ["2.0", "2.1"]},
        {},
        {},
    ]
    assert all(change["worse"] for change in found["changes"])
    assert [point["seconds"] for point in found["cells"][0]["points"]][-2:] == [
        pytest.approx(1.5, rel=0.03),
        None,
    ]
    page = (tmp_path / found["report"]).read_text()
    assert "05050505..06060606" in page and "[bold]</script>" not in page

    printed = " ".join(cli("history", "--no-report").stdout.split())
    assert "[bold]</script> on tsne/digits got 1.5" in printed
    assert "in 05050505..06060606. Changed there: numpy 2.0 → 2.1." in printed


def test_a_move_to_another_machine_is_no_change(tmp_path):
    for number in range(12):
        store(tmp_path, number, 1.0 + (number >= 6), machine="server" if number >= 6 else "laptop")
    trends = read_trends(tmp_path)
    assert [(t.machine, len(t.points), t.changes) for t in trends] == [
        ("laptop", 6, []),
        ("server", 6, []),
    ]


def test_commits_measured_out_of_order_stand_in_the_order_of_git(tmp_path, monkeypatch):
    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    monkeypatch.chdir(tmp_path)
    git("init")
    for _ in range(3):
        git("commit", "--allow-empty", "-m", "step")
    oldest_first = git("rev-list", "--reverse", "HEAD").split()
    for number, place in enumerate([2, 0, 1]):
        store(tmp_path / "results", number, 1.0, commit=oldest_first[place])
    (trend,) = read_trends(tmp_path / "results")
    assert [point.commit for point in trend.points] == oldest_first


def test_an_empty_folder_or_an_unknown_name_is_bad_input(tmp_path):
    with pytest.raises(bakeoff.BadInput, match="no stored runs"):
        read_trends(tmp_path)
    store(tmp_path, 0, 1.0, commit=None)
    with pytest.raises(bakeoff.BadInput, match="Did you mean 'mine'"):
        read_trends(tmp_path, backends=["mien"])
    assert read_trends(tmp_path, case="digits")[0].points[0].commit is None


def test_files_of_the_real_pytest_benchmark_are_imported_once_without_the_host(tmp_path, cli):
    (tmp_path / "test_sum.py").write_text(
        "def test_sum(benchmark):\n"
        "    benchmark.extra_info.update(digits=15.5, who='me')\n"
        "    benchmark.pedantic(sum, [range(1000)], rounds=3)\n"
    )
    command = [sys.executable, "-m", "pytest", "--benchmark-autosave"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (path,) = tmp_path.glob(".benchmarks/*/*.json")
    saved = json.loads(path.read_text())
    saved["machine_info"]["node"] = "private-host"
    path.write_text(json.dumps(saved), encoding="utf-8-sig")

    assert "Imported 1 run" in cli("import", ".benchmarks").stdout
    assert list(import_files([path], tmp_path / "results").values()) == [False]
    (row,) = bakeoff.load(tmp_path / "results").to_dict("records")
    assert row["case"] == "pytest-benchmark/test_sum.py::test_sum"
    assert (row["seconds"], row["digits"]) == (saved["benchmarks"][0]["stats"]["median"], 15.5)
    assert "private-host" not in str(row)
    assert len(read_trends(tmp_path / "results")) == 1

    (tmp_path / "other.json").write_text('{"benchmarks": [{"fullname": "a"}]}')
    with pytest.raises(bakeoff.BadInput, match=r"other\.json.*benchmarks\.0\.stats"):
        import_files([path, tmp_path / "other.json"], tmp_path / "elsewhere")
    assert not (tmp_path / "elsewhere").exists()
