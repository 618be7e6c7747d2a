"""The HTML report, in a real browser."""

import pytest
from made_up import cell, everything, sweep

from bakeoff.analysis.ranking import summarize
from bakeoff.report.files import write_report

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = '</script><b id="mine">&amp;'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(summarize(everything()), tmp_path_factory.mktemp("report"))


def first_column(table):
    return table.locator("tbody th").all_inner_texts()


@pytest.mark.parametrize(("width", "dark"), [(1280, False), (390, True)])
def test_the_first_screen_answers_and_nothing_overflows(open_page, report, width, dark):
    page = open_page(report, width=width, dark=dark)
    for text in ("use numpy at 10 to 100 rows, plain at 1,000", "broken (error in 1 case)"):
        box = page.get_by_text(text).bounding_box()
        assert box["y"] + box["height"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") == width
    colours = "e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]"
    ink, paper = page.locator(".bakeoff").evaluate(colours)
    assert paper == ("rgb(15, 19, 24)" if dark else "rgb(255, 255, 255)")
    title = page.locator("#figure-scaling-1-fit-toy-rows-N-time .role-axis-title text").first
    assert title.evaluate("e => getComputedStyle(e).fill") == ink


def test_charts_draw_even_without_scripts(open_page, report):
    page = open_page(report, java_script_enabled=False)
    mark = page.locator(
        '#figure-scaling-1-fit-toy-rows-N-time [aria-label="numpy: 10.0 ms at 10,000 rows"]'
    )
    below = page.locator(
        '#figure-scaling-1-fit-toy-rows-N-time [aria-label="numpy: 10.0 µs at 10 rows"]'
    )
    high, low = mark.bounding_box(), below.bounding_box()
    assert high["width"] > 5 and high["x"] > low["x"] + 300 and high["y"] < low["y"] - 150
    assert page.locator(
        "#figure-scaling-1-fit-toy-rows-N-time .role-axis-label"
    ).last.text_content() == ("10 µs100 µs1 ms10 ms")
    assert page.locator("#figure-scaling-1-fit-toy-rows-N-memory path[aria-label]").count() == 8
    assert page.locator("#figure-case-7-embed-toy-pareto path[aria-label]").count() == 2
    assert page.locator("#case-1 .dots use").count() == 10
    assert "plain overtakes numpy at about 110 rows" in page.inner_text("#scaling")


def test_a_backend_has_one_colour_and_one_shape_throughout(open_page, report):
    page = open_page(report)
    looks = {}
    for name in ("numpy", "plain"):
        marks = page.locator(f'path[aria-label^="{name}:"], th:text-is("{name}") use')
        looks[name] = set(marks.evaluate_all("all => all.map(e => getComputedStyle(e).fill)"))
        assert marks.count() > 12 and len(looks[name]) == 1
    assert looks["numpy"] != looks["plain"]
    shapes = page.locator(".shapes path").evaluate_all("all => all.map(e => e.getAttribute('d'))")
    assert len(set(shapes)) == 4


def test_failed_and_unavailable_cells_stay_visible_with_their_reasons(open_page, report):
    page = open_page(report)
    cells = page.locator("#times tbody tr").first.locator("td").all_inner_texts()
    assert cells[-2:] == ["error", "unavailable"]
    assert "absent unavailable: needs a GPU" in page.inner_text("#problems")
    assert "Abacus, 2 cores" in page.inner_text("#about")
    assert page.inner_text("#about pre") == "bakeoff run plain"


def test_the_keyboard_sorts_by_value_and_failures_stay_last(open_run):
    page = open_run(cell("a", 0.9) + cell("b", 2e-5) + cell("c", 10.0) + cell("d", status="error"))
    table = page.locator("#case-1 table")
    table.get_by_role("button", name="time", exact=True).focus()
    page.keyboard.press("Enter")
    assert first_column(table) == ["b", "a", "c", "d"]
    page.keyboard.press("Space")
    assert first_column(table) == ["c", "a", "b", "d"]
    assert table.locator("[aria-sort=descending]").inner_text() == "time"


def test_a_link_opens_a_folded_case(open_run):
    page = open_run(sweep("a", float, (5, 70)))
    assert not page.locator("#case-1 table").is_visible()
    page.get_by_role("link", name="rows=5").click()
    page.locator("#case-1 table").wait_for()


def test_users_text_stays_text_everywhere(open_run):
    page = open_run(everything(MARKUP))
    assert (page.locator("#mine").count(), page.locator("script").count()) == (0, 1)
    assert page.title() == f"bakeoff: {MARKUP}"
    for place in (".headline", "#times", "#problems", ".role-legend", ".legend", ".panel pre"):
        assert MARKUP in page.locator(place).first.text_content()
