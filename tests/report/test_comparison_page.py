from dataclasses import replace
from xml.etree import ElementTree

import pytest
from made_up_pairs import around, every_verdict, pairs
from rich.console import Console

from bakeoff.analysis.comparison import Comparison, Rules, compare_pairs
from bakeoff.report.change_chart import change_charts
from bakeoff.report.comparison import (
    MOST_MARKDOWN_CELLS,
    comparison_page,
    outcome,
    signed,
    terminal_blocks,
)
from bakeoff.report.files import write_document
from bakeoff.report.junit import junit
from bakeoff.report.markdown import markdown
from bakeoff.report.terminal import print_blocks

NASTY = "</script>|[bold]\x1b<b>"


def test_the_page_draws_each_timed_cell_and_keeps_names_as_text(open_page, tmp_path):
    comparison = every_verdict(NASTY)
    document = comparison_page(comparison, "bakeoff compare", list(change_charts(comparison)))
    page = open_page(write_document(document, tmp_path, "compare")[0], width=390)
    assert page.locator(".headline li").first.inner_text().startswith("The gate failed.")
    marks = page.locator(".chart path[aria-label]").all()
    places = {m.get_attribute("aria-label").split(" is ")[1].split(":")[0]: m for m in marks}
    in_order = sorted(places, key=lambda verdict: places[verdict].bounding_box()["x"])
    assert in_order == ["faster", "worse", "same", "inconclusive", "slower"]
    assert "</script>|[bold]" in page.locator("#cells").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(("strict", "failures", "skipped"), [(False, 3, 1), (True, 4, 0)])
def test_junit_fails_the_cells_that_fail_the_gate(strict, failures, skipped):
    [suite] = ElementTree.fromstring(junit(every_verdict(NASTY, strict)))
    assert (suite.get("tests"), suite.get("failures")) == ("7", str(failures))
    assert len(suite.findall("*/skipped")) == skipped
    assert suite[0].get("classname").startswith("</script>|[bold]")


def test_a_head_with_no_answer_fails_in_junit_too():
    declined = {"status": "unsupported"}
    comparison = Comparison(
        "a", "b", Rules(), [compare_pairs(pairs([1], declined, declined), Rules())]
    )
    assert comparison.failed and "Head has no cell that is ok" in outcome(comparison).text
    assert ElementTree.fromstring(junit(comparison))[0].get("failures") == "1"


def test_the_terminal_fits_80_columns_and_ends_on_what_is_inconclusive():
    comparison = every_verdict()
    passing = replace(comparison, cells=[c for c in comparison.cells if not c.fails(Rules())])
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        print_blocks(list(terminal_blocks(passing)), console)
    lines = capture.get().splitlines()
    assert max(map(len, lines)) <= 80
    assert "The gate passed, with 1 cell INCONCLUSIVE." in " ".join(lines[-2:])


def test_the_markdown_of_a_large_suite_fits_in_a_comment_and_keeps_the_regression():
    same, slower = (compare_pairs(pairs(around(ratio)), Rules()) for ratio in (1, 2))
    cells = [replace(same, case=f"entropy/dirichlet:rows={n},classes=100") for n in range(3000)]
    comparison = Comparison("a", "b", Rules(), [*cells, slower])
    text = markdown(comparison_page(comparison, "bakeoff compare", most=MOST_MARKDOWN_CELLS))
    assert len(text) < 65_536 and "| fit/toy | mine | **slower** |" in text


@pytest.mark.parametrize(
    ("ratio", "text"), [(1.051, "+5.1%"), (0.88, "−12%"), (3.2, "3.20×"), (0.001, "1/1,000")]
)
def test_a_change_reads_as_a_percentage_until_it_is_large(ratio, text):
    assert signed(ratio) == text
