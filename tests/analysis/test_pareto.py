from hypothesis import assume, given
from hypothesis import strategies as st
from made_up import cell

from bakeoff import Metric
from bakeoff.analysis.pareto import trade_off
from bakeoff.analysis.ranking import summarize


def choice(rows):
    return trade_off(summarize(rows).contests[0])


@given(
    st.lists(st.tuples(st.integers(1, 6), st.integers(0, 5)), min_size=2, max_size=8, unique=True),
    st.sampled_from([("lower", 1), ("higher", -1)]),
)
def test_the_front_is_exactly_the_points_that_nothing_dominates(points, direction):
    assume(len({quality for _, quality in points}) > 1)
    better, sign = direction
    declared = [Metric("q", "", better)]
    rows = [
        row
        for time, q in points
        for row in cell(f"{time},{q}", float(time), declared=declared, metrics={"q": q})
    ]
    undominated = {
        (time, q)
        for time, q in points
        if sum(t <= time and sign * other <= sign * q for t, other in points) == 1
    }
    assert {(point.seconds, point.quality) for point in choice(rows).front} == undominated


def test_a_metric_on_which_all_agree_gives_way_to_the_next():
    declared = [Metric("regret", "", "lower"), Metric("leaves", ""), Metric("test", "", "higher")]
    rows = cell("a", 1.0, declared=declared, metrics={"regret": 0, "leaves": 3, "test": 0.8})
    rows += cell("b", 2.0, declared=declared, metrics={"regret": 1e-17, "leaves": 4, "test": 0.9})
    assert choice(rows).metric.name == "test"


def test_wrong_cells_and_other_machines_offer_no_trade_off():
    right = cell("a", 2.0, metrics={"loss": 1})
    assert choice(right + cell("b", status="wrong", metrics={"loss": 0})) is None
    assert choice(right + cell("b", machine="Slide rule", metrics={"loss": 2})) is None


def test_a_trifling_gain_does_not_put_a_slower_backend_on_the_front():
    rows = cell("a", 1.0, metrics={"loss": 1.0}) + cell("b", 2.0, metrics={"loss": 0.999})
    rows += cell("c", 3.0, metrics={"loss": 0.99})
    assert [point.backend for point in choice(rows).front] == ["a", "c"]
