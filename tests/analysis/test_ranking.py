from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import cell

from bakeoff.analysis.ranking import Outcome, summarize
from bakeoff.store.trial import Flag, Status


def contest(*cells):
    (only,) = summarize([row for rows in cells for row in rows]).contests
    return only


def test_the_fastest_right_backend_wins_and_a_faster_wrong_one_has_no_time():
    found = contest(cell("numpy", 4.0), cell("quick", 1.0), cell("bad", 0.01, status="wrong"))
    assert [(c.backend, c.seconds, c.speedup) for c in found.cells] == [
        ("quick", 1.0, 4.0),
        ("numpy", 4.0, 1.0),
        ("bad", None, None),
    ]
    assert found.winner.backend == "quick"


def test_a_cell_that_fails_on_its_last_trial_loses_its_earlier_times():
    rows = cell("flaky", 0.1)
    rows[-1] = replace(rows[-1], status="wrong", fails_run=True)
    found = contest(rows, cell("numpy", 1.0))
    assert (found.verdict.outcome, found.winner.backend) == (Outcome.UNOPPOSED, "numpy")


def test_a_gap_within_the_noise_is_too_close_to_call():
    found = contest(cell("a", 1.0), cell("b", 1.02), cell("c", 3.0))
    assert (found.winner, found.verdict.leaders, found.verdict.runner_up) == (None, ("a", "b"), "c")
    assert found.verdict.trials_to_settle is None


def test_the_trials_said_to_settle_a_tie_do_settle_it():
    needed = contest(cell("a", [1.0]), cell("b", [1.15])).verdict.trials_to_settle
    assert contest(cell("a", [1.0] * needed), cell("b", [1.15] * needed)).winner.backend == "a"


@pytest.mark.parametrize(
    ("flag", "winner"),
    [
        ("not_repeatable", "flagged"),
        ("low_precision", "flagged"),
        ("too_many_threads", "honest"),
        ("untimed_work", "honest"),
        ("cached", "honest"),
    ],
)
def test_only_flags_that_taint_the_time_bar_a_win(flag, winner):
    assert contest(cell("flagged", 1.0, flags=[flag]), cell("honest", 2.0)).winner.backend == winner


@pytest.mark.parametrize(("loss", "winner"), [(1.4, "hasty"), (1.6, "careful")])
def test_quality_too_far_behind_the_best_cannot_win(loss, winner):
    hasty = cell("hasty", 1.0, metrics={"loss": loss})
    assert contest(hasty, cell("careful", 2.0, metrics={"loss": 1})).winner.backend == winner


def test_sklearn_is_the_reference_where_numpy_declines():
    found = contest(cell("numpy", status="unsupported"), cell("sklearn", 6.0), cell("x", 2.0))
    assert (found.reference.backend, found.winner.speedup) == ("sklearn", 3.0)


def test_times_from_two_machines_are_never_divided():
    found = contest(cell("numpy", 4.0), cell("quick", 1.0, machine="Slide rule"))
    assert (found.verdict.outcome, found.winner) == (Outcome.NOT_COMPARABLE, None)
    assert (found.cells[0].speedup, found.machine) == (None, None)


def test_each_thread_count_is_a_contest_of_its_own():
    rows = cell("a", 1.0) + cell("b", 2.0) + cell("a", 1.0, threads=2) + cell("b", 0.5, threads=2)
    assert [(c.threads, c.winner.backend) for c in summarize(rows).contests] == [(1, "a"), (2, "b")]


def test_a_run_fails_without_any_ok_cell_but_not_for_a_known_failure():
    assert summarize(cell("a", status="unsupported")).failed
    assert not summarize(cell("a") + cell("b", status="wrong", known="why", fails_run=False)).failed


entrants = st.tuples(
    st.floats(1e-7, 1e3),
    st.sampled_from([Status.OK] * 6 + list(Status)),
    st.lists(st.sampled_from(Flag), max_size=1),
)


@given(st.lists(entrants, min_size=1, max_size=6), st.randoms())
def test_a_winner_is_the_fastest_that_can_win_in_any_order_of_rows(entered, random):
    rows = [
        row
        for number, (seconds, status, flags) in enumerate(entered)
        for row in cell(f"b{number}", seconds, status=status, flags=flags)
    ]
    found = contest(rows)
    assert contest(random.sample(rows, len(rows))).verdict == found.verdict
    eligible = [
        seconds
        for seconds, status, flags in entered
        if status == "ok" and set(flags) <= {"not_repeatable", "low_precision"}
    ]
    assert bool(found.verdict.leaders) == bool(eligible)
    assert found.winner is None or found.winner.seconds == min(eligible)
