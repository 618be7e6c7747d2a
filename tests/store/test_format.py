import json
import re
import shutil
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bakeoff
from bakeoff.errors import Skipped
from bakeoff.store.journal import Journal, journal_of
from bakeoff.store.reading import find_run, read_run
from bakeoff.store.schema import SCHEMA
from bakeoff.store.trial import Trial
from bakeoff.store.writing import recording

# Written by the first release. Never make these again: they stand for users' stored results.
FORMAT_1 = Path(__file__).with_name("format-1")

TRIAL = Trial(
    run_id="r1",
    started=datetime(2027, 1, 1, tzinfo=UTC),
    machine="m",
    task="entropy",
    case="entropy/d",
    backend="b",
    status="ok",
    flags=[],
    misses=[],
)


def store(path, *trials):
    with recording(path) as journal:
        for trial in trials:
            journal.append(trial)


def test_a_format_1_file_opens_whole():
    rows = bakeoff.load(FORMAT_1 / "run.parquet", outputs=True)
    assert set(SCHEMA.names) <= set(rows)
    assert rows.groupby(["task", "backend"]).status.last().to_dict() == {
        ("entropy", "bits"): "wrong",
        ("entropy", "numpy"): "ok",
        ("build_tree", "numpy"): "ok",
        ("tsne", "numpy"): "ok",
    }
    first = rows[(rows.backend == "numpy") & (rows.trial == 0)].set_index("task")
    assert first.output["entropy"] == pytest.approx([1.2798542258336674])
    assert np.sum(first.output["build_tree"]["left"] == -1) == first.leaves["build_tree"] == 4
    assert first.output["tsne"].shape == (30, 2)
    assert json.loads(first.params["tsne"])["perplexity"] == 5


def test_a_format_1_journal_opens_as_its_file_does():
    assert read_run(FORMAT_1 / "unfinished.parquet") == read_run(FORMAT_1 / "run.parquet")


def test_a_format_1_file_makes_a_report(cli, tmp_path):
    done = cli("report", FORMAT_1 / "run.parquet")
    assert "build_tree/xor" in done.stdout
    assert len(list((tmp_path / "reports").glob("*.html"))) == 1


def test_the_schema_the_row_and_the_manual_name_the_same_columns():
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text()
    table = manual.partition("| column |")[2].partition("\n\n")[0]
    first_cells = " ".join(line.split("|")[1] for line in table.splitlines()[2:])
    assert [field.name for field in fields(Trial)] == SCHEMA.names
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(SCHEMA.names)


@given(
    message=st.none() | st.text(),
    metrics=st.dictionaries(st.text(), st.floats(allow_nan=False), max_size=3),
    extra=st.dictionaries(st.text(), st.none() | st.integers() | st.text(), max_size=3),
    output=st.none() | st.binary(min_size=1),
)
def test_any_trial_comes_back_as_it_was_stored(tmp_path_factory, message, metrics, extra, output):
    path = tmp_path_factory.mktemp("run") / "r.parquet"
    trial = replace(TRIAL, message=message, metrics=metrics, extra=extra, output=output)
    store(path, trial)
    assert read_run(path) == [trial]


def test_a_journal_cut_at_any_byte_gives_the_trials_before_the_cut(tmp_path):
    path, trials = tmp_path / "r.parquet", [replace(TRIAL, trial=number) for number in range(2)]
    journal, ends = Journal(path), []
    for trial in trials:
        journal.append(trial)
        ends.append(journal.path.stat().st_size)
    journal.close()
    whole = journal.path.read_bytes()
    for cut in [*range(0, len(whole), 13), *ends]:
        journal.path.write_bytes(whole[:cut])
        assert read_run(path) == trials[: sum(end <= cut for end in ends)]


def test_pandas_reads_a_folder_of_runs_with_and_without_times_and_a_journal(tmp_path):
    store(tmp_path / "a.parquet", replace(TRIAL, run_id="a", status="error", message="x"))
    store(tmp_path / "b.parquet", replace(TRIAL, run_id="b", seconds=1.0, metrics={"kl": 2.0}))
    journal_of(tmp_path / "c.parquet").write_text("{")
    assert list(pd.read_parquet(tmp_path).run_id) == ["a", "b"]


def test_damaged_foreign_and_newer_files_are_named_and_skipped(tmp_path):
    store(tmp_path / "good.parquet", TRIAL)
    whole = (tmp_path / "good.parquet").read_bytes()
    (tmp_path / "cut.parquet").write_bytes(whole[:500])
    (tmp_path / "flipped.parquet").write_bytes(whole.replace(b"entropy/d", b"entropy/e"))
    (tmp_path / "empty.parquet").touch()
    (tmp_path / "notes.txt").write_text("hello")
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "foreign.parquet")
    pd.DataFrame({"format_version": [2]}).to_parquet(tmp_path / "newer.parquet")
    with pytest.warns(Skipped) as caught:
        assert list(bakeoff.load(tmp_path).run_id) == ["r1"]
    named = {re.search(r"(\w+)\.(parquet|txt)", str(each.message))[1] for each in caught}
    assert named == {"cut", "flipped", "empty", "notes", "foreign", "newer"}
    with pytest.raises(bakeoff.BadInput, match=r"format 2, from a newer bakeoff.*Upgrade"):
        bakeoff.load(tmp_path / "newer.parquet")


def test_a_copy_of_a_run_is_not_counted_twice(tmp_path):
    store(tmp_path / "a.parquet", TRIAL)
    shutil.copy(tmp_path / "a.parquet", tmp_path / "a copy.parquet")
    assert len(bakeoff.load(tmp_path)) == 1


def test_a_metric_named_like_a_column_does_not_replace_it(tmp_path):
    store(tmp_path / "a.parquet", replace(TRIAL, seconds=1.0, metrics={"seconds": 2.0, "kl": 3.0}))
    row = bakeoff.load(tmp_path).iloc[0]
    assert (row.seconds, row.metric_seconds, row.kl) == (1, 2, 3)


def test_a_run_is_found_by_age_id_or_path(tmp_path):
    store(tmp_path / "z.parquet", replace(TRIAL, run_id="older"))
    store(tmp_path / "a.parquet", replace(TRIAL, run_id="newer", started=datetime.now(UTC)))
    assert find_run(None, tmp_path).name == "a.parquet"
    assert find_run("old", tmp_path) == find_run(tmp_path / "z.parquet", Path("elsewhere"))
    with pytest.raises(bakeoff.BadInput, match="Did you mean 'older'"):
        find_run("oldre", tmp_path)
