"""The terminal, Markdown and CSV."""

import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from made_up import cell, everything
from markdown_it import MarkdownIt
from rich.console import Console

from bakeoff.analysis.ranking import summarize
from bakeoff.report.document import Code, Column, Document, Entry, Paragraph, Table
from bakeoff.report.markdown import markdown
from bakeoff.report.run_page import run_page
from bakeoff.report.spreadsheet import run_csv
from bakeoff.report.terminal import print_run

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])

RUN = [
    *cell("numpy", [0.0039, 0.004, 0.0041], peak_bytes=2_500_000, metrics={"loss": 0.25}),
    *cell("quick", [0.001, 0.001, 0.001], peak_bytes=0, metrics={"loss": 0.5}),
    *cell("bits", status="wrong", message="it looks like bits", metrics={"loss": 9.0}),
]


def printed(rows, **options):
    console = Console(file=io.StringIO(), width=80, **options)
    print_run(summarize(rows), console)
    return console.file.getvalue()


def records(rows):
    return list(csv.DictReader(io.StringIO(run_csv(summarize(rows)))))


def test_the_terminal_table():
    assert [line.rstrip() for line in printed(RUN).splitlines()] == [
        "fit/toy",
        "  backend           time   speed-up   memory   loss  status",
        "  quick    1.00 ms ±0.0%      4.00×      0 B  0.500  ok, winner",
        "  numpy      4.00 ms ±3%  reference  2.50 MB  0.250  ok",
        "  bits                 –          –        –      9  wrong",
        "quick is fastest: 4.00× as fast as numpy (3.66–4.37).",
        "  bits wrong: it looks like bits",
        "",
        "What failed: bits (wrong in 1 case).",
        "The run failed. 3 cells: 2 ok, 1 wrong.",
    ]


def test_long_names_fit_80_columns_and_are_not_cut():
    text = printed(everything("w" * 130))
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text


def test_no_color_is_respected(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    terminal = {"force_terminal": True, "color_system": "standard"}
    assert "\x1b[32m" in printed(RUN, **terminal)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "32m" not in printed(RUN, **terminal)


def test_markup_and_escape_codes_stay_text_in_the_terminal():
    text = printed(cell("[bold]x", status="error", message="[/red] :smile: \x1b[2J"))
    assert r"[bold]x error: [/red] :smile: \x1b[2J" in text


@given(st.text("ab1 _*`[]()<>|~&;#!\\-+=.:$@/", min_size=1).map(str.strip).filter(bool))
@example("1. a|b")
@example("<img src=x> &amp; [a](b) __init__ \\|")
def test_any_text_comes_out_of_markdown_as_it_went_in(text):
    table = Table([Column(text)], [[Entry(text)]])
    tokens = GITHUB.parse(markdown(Document(text, "", [Paragraph(text), table, Code(text)])))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert [[(part.type, part.content) for part in parts] for parts in inline] == [
        [("text", text)]
    ] * 4
    assert tokens[-1].content == f"{text}\n"


def test_a_message_of_several_lines_stays_in_its_list_item():
    rows = cell("a", status="error", message="one\n\n# two\n    three")
    html = GITHUB.render(markdown(run_page(summarize(rows))))
    assert "one<br><br># two<br>three</li>" in html


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1+1"])
def test_a_spreadsheet_evaluates_no_text(text):
    (row,) = records(cell(text, status="error", message=text, metrics={text: -1.5}))
    assert (row["backend"], row["message"], row[f"'{text}"]) == (f"'{text}", f"'{text}", "-1.5")


def test_a_metric_cannot_overwrite_a_column():
    (row,) = records(cell("a", 2.0, metrics={"seconds": 7.0}))
    assert (row["seconds"], row["metric_seconds"]) == ("2.0", "7.0")


def test_the_forms_agree():
    assert [(r["backend"], r["winner"], r["speedup"], r["seconds"]) for r in records(RUN)] == [
        ("quick", "True", "4.0", "0.001"),
        ("numpy", "False", "1.0", "0.004"),
        ("bits", "False", "", ""),
    ]
    assert "**quick is fastest:** 4.00× as fast as numpy" in markdown(run_page(summarize(RUN)))


def test_time_spent_off_the_cpu_is_pointed_out():
    text = printed(cell("napper", 1.0, cpu_seconds=0.1) + cell("worker", 2.0, cpu_seconds=1.9))
    assert "  napper spent over a quarter of the time off the CPU" in text


def test_what_a_backend_ignores_and_what_was_done_to_the_data_are_said():
    text = printed(cell("a", extra={"ignores": ["init", "seed"], "data_notes": ["dropped id"]}))
    assert "a ignores init and seed." in text and "Data: dropped id" in text
