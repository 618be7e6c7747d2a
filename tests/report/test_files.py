"""Reports on disk, in a notebook, and from the command."""

import re
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import pandas as pd
import pyarrow.parquet as pq
import pytest
from made_up import cell, everything
from PIL import Image

from bakeoff import BadInput
from bakeoff.analysis.ranking import summarize
from bakeoff.report import run_page
from bakeoff.report.document import Figure, walk
from bakeoff.report.files import write_report, write_run
from bakeoff.report.formats import Format
from bakeoff.report.notebook import RunFrame
from bakeoff.store.schema import to_table

PLUGIN_TASK = """
from bakeoff import Metric, Problem, Task, Verdict, hookimpl

def totals(X): ...

def judge(problem):
    true = problem.arguments["X"].sum(axis=1)
    return lambda output: Verdict({"gap": float(abs(output - true).max())})

@hookimpl
def bakeoff_tasks():
    prepare = lambda dataset, params, seed: Problem({"X": dataset.arrays["X"]})
    gap = Metric("gap", "the distance from the true sums", "lower")
    return [Task(totals, prepare, judge, [gap], figure="values")]
"""


def test_every_figure_is_written_as_svg_and_png_and_markdown_finds_its_own(tmp_path):
    summary = summarize(everything("a\x00 <b> & __proto__"))
    text, gallery = write_run(
        summary, tmp_path, "my run", [Format.MARKDOWN, Format.SVG, Format.PNG]
    )
    linked = re.findall(r"^!\[.*\]\((.*)\)$", text.read_text("utf-8"), re.MULTILINE)
    assert len(linked) == len(list(gallery.glob("*.svg"))) == 17
    assert all((tmp_path / unquote(link)).is_file() for link in linked)
    for svg in gallery.glob("*.svg"):
        assert ElementTree.parse(svg).getroot().tag == "{http://www.w3.org/2000/svg}svg"
    picture = Image.open(gallery / "case-7-embed-toy-embeddings.png").convert("RGB")
    counts = {colour: count for count, colour in picture.getcolors(1 << 20)}
    assert counts[0x00, 0x9E, 0x73] > 800, "the third class's points, not just its key"


@pytest.mark.parametrize("name", ["constructor", "toString", "__proto__", "a'b\"c\\", "datum.x"])
def test_charts_take_any_name(tmp_path, name):
    rows = cell(name, 1.0, metrics={"loss": 0.2}) + cell("b", 2.0, metrics={"loss": 0.1})
    (gallery,) = write_run(summarize(rows), tmp_path, "run", [Format.SVG])
    for kind in ("times", "pareto"):
        chart = ElementTree.parse(gallery / f"case-1-fit-toy-{kind}.svg").getroot()
        assert name in map(str.strip, chart.itertext())


def test_a_large_run_draws_the_cases_asked_for(monkeypatch):
    monkeypatch.setattr(run_page, "MOST_DRAWN_CASES", 1)
    document = run_page.run_page(summarize(everything()), draw="split")
    names = [block.name for block in walk(document.blocks) if isinstance(block, Figure)]
    assert [name for name in names if name.startswith("case")] == [
        f"case-6-split-toy-{kind}" for kind in ("times", "trees", "pareto")
    ]


def test_a_folder_that_cannot_be_made_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match="cannot write"):
        write_report(summarize(cell("a")), tmp_path / "file")


def test_a_notebook_shows_the_report_and_a_selection_as_a_table():
    frame = RunFrame.of(cell("numpy", 4.0) + cell("<quick>", 1.0))
    assert "fit: use &lt;quick&gt;." in frame._repr_html_()
    assert "<script" not in frame._repr_html_()
    assert type(frame[frame.backend == "numpy"]) is pd.DataFrame
    frame.drop(index=0, inplace=True)
    assert 'class="dataframe"' in frame._repr_html_()


def test_a_plugins_own_task_is_reported_after_the_plugin_is_gone(cli, plugin, tmp_path):
    task = tmp_path / "sums.py"
    task.write_text(PLUGIN_TASK)
    adder = plugin("adder", "@hookimpl\ndef totals(X):\n    return X.sum(axis=1) + 0.125")
    selection = ["--task", "totals", "--data", "xor", "--trials", 1, "--no-report"]
    ran = cli("run", "--plugin", task, "--plugin", adder, *selection)
    assert ran.returncode == 0, ran.stderr
    task.unlink()
    done = cli("report")
    assert "adder wins unopposed" in done.stdout
    written = {path.suffix: path.read_text("utf-8") for path in tmp_path.glob("reports/*.*")}
    assert set(written) == {".html", ".md", ".csv"}
    assert "**gap:** the distance from the true sums. Lower is better." in written[".md"]
    assert "| adder | 0.125 | 1.125 | 1.125 | 2.125 |" in written[".md"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no stored runs"),
        (["one.parquet", "--format", "pdf"], "html"),
        (["one.parquet", "--draw", "fit/tyo"], "Did you mean 'fit/toy'?"),
        (["two.parquet"], "holds 2 runs"),
    ],
)
def test_bad_input_is_exit_2_and_writes_nothing(cli, tmp_path, arguments, cause):
    rows = cell("a")
    pq.write_table(to_table(rows), tmp_path / "one.parquet")
    pq.write_table(to_table([*rows, replace(rows[0], run_id="other")]), tmp_path / "two.parquet")
    done = cli("report", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert not (tmp_path / "reports").exists()
