"""Each cell's verdict, from chosen figures."""

import json
import math

import pytest
from made_up import cell
from made_up_pairs import around, pairs

from bakeoff.analysis.change import Change
from bakeoff.analysis.comparison import (
    Comparison,
    Rules,
    compare_pairs,
    compare_stored,
    is_settled,
    verdict_on_time,
)
from bakeoff.analysis.pairs import Pair

RULES = Rules()
MB = 1_000_000


def verdict(*arguments, **columns):
    return compare_pairs(pairs(*arguments, **columns), RULES).verdict


def losses(*values):
    return [{"metrics": {"loss": value}} for value in values]


@pytest.mark.parametrize(
    ("ratio", "low", "high", "expected"),
    [
        (1.04, 1.001, 1.08, "slower"),
        (1.04, 0.999, 1.08, "inconclusive"),
        (1.02, 1.015, 1.025, "same"),
        (1.02, 1.001, 1.04, "inconclusive"),
        (0.96, 0.92, 0.999, "faster"),
        (0.96, 0.90, 1.02, "same"),
        (0.98, 0.975, 0.985, "same"),
    ],
)
def test_time_is_held_to_its_interval_and_the_threshold(ratio, low, high, expected):
    assert verdict_on_time(Change(ratio, low, high), RULES) == expected


@pytest.mark.parametrize(
    ("base", "head", "expected", "fails_when_strict"),
    [
        ({}, {"status": "unsupported"}, "broken", True),
        ({}, {"status": "wrong", "known": "float32", "fails_run": False}, "broken", True),
        ({"status": "wrong"}, {"status": "wrong"}, "broken", True),
        ({}, {"misses": ["accuracy is 0.9"]}, "broken", True),
        ({"status": "error"}, {}, "new", False),
        ({"status": "wrong"}, {"status": "wrong", "fails_run": False}, "inconclusive", False),
    ],
)
def test_statuses_come_before_times(base, head, expected, fails_when_strict):
    found = compare_pairs(pairs([0.1], base, head), RULES)
    assert (found.verdict, found.fails(Rules(strict=True))) == (expected, fails_when_strict)
    assert is_settled(found, RULES)


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        ((1, 1, 1, 1), (1.04, 1.04, 1.04, 1.04), "worse"),
        ((1, 1, 1, 1), (1.02, 1.02, 1.02, 1.02), "faster"),
        ((0.9, 1, 1, 1.1), (0.95, 1.05, 1.05, 1.15), "faster"),
        ((1, 1, 1, 1), (1, 9, 9, 9), "worse"),
        ((1, 1, 1, 1), (0.5, 0.5, 0.5, 0.5), "faster"),
        ((1, 1, 1, 1), (math.inf,) * 4, "worse"),
        ((1, 1, 1, 1), (math.nan,) * 4, "worse"),
    ],
)
def test_a_metric_must_lose_more_than_its_spread_and_its_margin(base, head, expected):
    assert verdict(around(0.5, count=4), losses(*base), losses(*head)) == expected


@pytest.mark.parametrize(
    ("base", "head", "expected"), [(1, 8, "same"), (200, 215, "same"), (50, 59, "worse")]
)
def test_memory_must_rise_by_a_tenth_and_by_eight_megabytes(base, head, expected):
    assert verdict(around(1), {"peak_bytes": base * MB}, {"peak_bytes": head * MB}) == expected


@pytest.mark.parametrize("flag", ["cached", "untimed_work", "too_many_threads"])
def test_an_unearned_time_is_never_faster(flag):
    flagged = {"flags": [flag]}
    assert verdict(around(0.1), head=flagged) == "worse"
    assert verdict(around(0.1), flagged, flagged) == "inconclusive"
    assert verdict(around(1), flagged, flagged) == "same"
    assert verdict(around(1), head=[flagged] + [{}] * 7) == "same"


def test_a_regression_is_sampled_on_until_eight_pairs_agree():
    for count, settled in ((7, False), (8, True)):
        slower = pairs(around(2, count=count))
        worse = pairs(around(1, count=count), losses(1)[0], losses(2)[0])
        assert [is_settled(compare_pairs(p, RULES), RULES) for p in (slower, worse)] == [
            settled
        ] * 2


def test_a_gate_with_only_new_cells_fails_when_strict():
    cells = [compare_pairs(pairs([1], {"status": "wrong"}), RULES)]
    assert [Comparison("", "", Rules(strict=s), cells).failed for s in (False, True)] == [
        False,
        True,
    ]


def test_another_machine_gets_no_verdict_on_time_but_one_on_quality():
    base = cell("mine", 1.0, machine="Loom", metrics={"loss": 1})
    slow = compare_stored(base, cell("mine", 50.0, metrics={"loss": 1}), RULES)
    assert (slow.verdict, slow.change) == ("inconclusive", None)
    assert compare_stored(base, cell("mine", metrics={"loss": 2}), RULES).verdict == "worse"


def test_stored_runs_of_other_data_are_not_held_against_each_other():
    base = cell("mine", 1.0, rows=10, data_hash="a", metrics={"loss": 1})
    larger = cell("mine", 50.0, rows=500, data_hash="b")
    reseeded = cell("mine", 1.0, rows=10, data_hash="b", metrics={"loss": 2})
    for head in (larger, reseeded):
        assert compare_stored(base, head, RULES).verdict == "inconclusive"
    assert compare_stored(base, [], RULES).verdict == "broken"


def test_the_stored_rows_give_the_same_verdict_again():
    measured = pairs(around(1.2), losses(1)[0], losses(2)[0])
    rows = [pair.row() for pair in measured]
    json.dumps([row.extra for row in rows])
    before, after = (compare_pairs(p, RULES) for p in (measured, [*map(Pair.from_row, rows)]))
    assert (after.verdict, after.reasons, after.change) == ("worse", before.reasons, before.change)
