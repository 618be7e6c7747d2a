import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import cell, sweep

from bakeoff.analysis.ranking import summarize
from bakeoff.analysis.scaling import find_series


def series(rows):
    return find_series(summarize(rows))


@given(st.floats(0, 3))
def test_a_power_law_gives_back_its_exponent(power):
    (found,) = series(sweep("a", lambda n: 1e-6 * n**power, peak=lambda n: 8000 * n))
    assert found.curves[0].time_growth.exponent == pytest.approx(power, abs=1e-9)
    assert found.curves[0].memory_growth.exponent == pytest.approx(1)


def test_a_fixed_cost_at_small_sizes_does_not_flatten_the_exponent():
    (found,) = series(sweep("a", lambda n: 100 + n, sizes=[10**k for k in range(7)]))
    growth = found.curves[0].time_growth
    assert (growth.exponent, growth.low) == (pytest.approx(1, abs=0.01), 10_000)


def test_a_few_pages_of_memory_get_no_exponent():
    (found,) = series(sweep("a", float, peak=lambda n: 4096 * (n > 10)))
    assert found.curves[0].memory_growth is None


def test_two_power_laws_cross_where_they_are_equal():
    (found,) = series(sweep("square", lambda n: n**2 / 400) + sweep("line", float))
    (crossing,) = found.crossings
    assert (crossing.overtaker, crossing.overtaken) == ("line", "square")
    assert (crossing.rows, crossing.seconds) == pytest.approx((400, 400))


def test_a_tie_at_one_size_still_gives_one_crossing():
    (found,) = series(sweep("square", lambda n: n**2 / 100) + sweep("line", float))
    assert [(c.low, round(c.rows), c.high) for c in found.crossings] == [(10, 100, 1000)]


def test_noise_makes_no_crossing():
    wobble = {10: 1.02, 100: 0.98, 1000: 1.02, 10_000: 0.98}
    (found,) = series(sweep("a", float) + sweep("b", lambda n: n * wobble[n]))
    assert found.crossings == ()


def test_sizes_on_different_machines_are_not_one_curve():
    rows = sweep("a", float, (10, 100)) + sweep("a", float, (1000,), machine="Slide rule")
    assert [list(found.curves[0].cells) for found in series(rows)] == [[10, 100]]


def test_wrong_and_cached_cells_are_on_no_curve():
    rows = sweep("a", float) + sweep("b", float, status="wrong")
    (found,) = series(rows + sweep("c", float, flags=["cached"]))
    assert [curve.backend for curve in found.curves] == ["a"]


def test_a_series_varies_the_size_and_nothing_else():
    cases = {
        "fit/digits/sample=100": 100,
        "fit/digits/sample=200": 200,
        "fit/digits/perplexity=5,sample=400": 400,
        "fit/toy:rows=5,features=2": 5,
        "fit/toy:rows=50,features=3": 50,
        "fit/iris": 150,
        "fit/wine": 178,
    }
    rows = [row for case, n in cases.items() for row in cell("a", 1.0, case, rows=n)]
    assert [found.name for found in series(rows)] == ["fit/digits/sample=N"]
