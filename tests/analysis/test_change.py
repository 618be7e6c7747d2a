"""The gate's statistics, on seeded simulated samples and on recorded ones."""

import json
import math
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import cell
from scipy import stats

from bakeoff.analysis.change import paired_change, ratio_of_turns, unpaired_change
from bakeoff.analysis.comparison import Rules, Verdict, time_is_settled, verdict_on_time

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
NOISES = {
    "normal": lambda chance: chance.gauss(0, 0.05),
    "stray processes": lambda chance: chance.gauss(0, 0.3 if chance.random() < 0.1 else 0.02),
    "two kinds of process": lambda chance: (
        0.2 * (chance.randrange(2) - chance.randrange(2)) + chance.gauss(0, 0.002)
    ),
}


def sampled(draw, cells, most=30):
    """The verdict where the gate would stop."""
    rules, ratios = Rules(cells=cells), [math.exp(draw()) for _ in range(4)]
    while True:
        ratios.append(math.exp(draw()))
        change = paired_change(ratios, cells)
        if len(ratios) == most or time_is_settled(change, len(ratios), rules):
            return verdict_on_time(change, rules)


def test_the_interval_is_scipys_for_a_trimmed_mean():
    logs = np.random.default_rng(0).standard_t(3, 20) / 50
    change = paired_change(np.exp(logs), cells=5)
    assert math.log(change.ratio) == pytest.approx(stats.trim_mean(logs, 0.15))
    for bound, side, risk in ((change.low, 0, 0.01), (change.high, 1, 0.1)):
        theirs = stats.mstats.trimmed_mean_ci(logs, (0.15, 0.15), alpha=2 * risk / 5 / 20)[side]
        # SciPy scales its standard error a little differently.
        assert math.log(bound / change.ratio) == pytest.approx(
            theirs - math.log(change.ratio), rel=0.03
        )


def test_a_bound_is_wrong_at_some_look_no_more_often_than_stated():
    samples = np.exp(np.random.default_rng(1).normal(0, 0.05, (700, 100))).tolist()
    looks = [[paired_change(sample[:n], cells=1) for n in range(3, 101)] for sample in samples]
    assert sum(any(look.low > 1 for look in run) for run in looks) <= 0.01 * len(looks)
    assert 0.02 * len(looks) < sum(any(look.high < 1 for look in run) for run in looks) <= 70


@pytest.mark.parametrize("noise", NOISES)
def test_identical_code_fails_at_most_one_suite_in_a_hundred(noise):
    chance = random.Random(noise)
    verdicts = [sampled(lambda: NOISES[noise](chance), cells=20) for _ in range(100 * 20)]
    assert verdicts.count(Verdict.SLOWER) <= 1


def test_five_percent_is_caught_among_twenty_cells_and_never_called_the_same():
    chance = random.Random(2)
    verdicts = [sampled(lambda: chance.gauss(math.log(1.05), 0.025), 20) for _ in range(400)]
    assert verdicts.count(Verdict.SLOWER) >= 0.95 * 400 and Verdict.SAME not in verdicts


@pytest.mark.parametrize("head_first", [False, True])
def test_turns_cancel_a_drift_and_shrug_off_a_spike(head_first):
    is_head = [place % 2 != head_first for place in range(21)]
    laps = [1.01**place * (1.2 if head else 1) for place, head in enumerate(is_head)]
    laps[7] *= 9
    assert ratio_of_turns(laps, head_first) == pytest.approx(1.2, rel=0.003)


@given(st.lists(st.floats(1e-6, 1e6), min_size=1, max_size=40), st.integers(1, 100_000))
def test_an_interval_holds_its_ratio_and_widens_with_the_cells(ratios, cells):
    alone, among = paired_change(ratios, 1), paired_change(ratios, cells)
    assert among.low <= alone.low <= alone.ratio <= alone.high <= among.high


def test_a_stored_run_goes_by_own_time_where_both_have_it():
    base = cell("mine", 1.0, extra={"own_seconds": 1.0})
    crowded = unpaired_change(base, cell("mine", 3.0, extra={"own_seconds": 1.1}), cells=1)
    assert crowded.ratio == pytest.approx(1.1) and crowded.low < 1
    by_wall = unpaired_change(base, cell("mine", 1.9), cells=1)
    assert by_wall.ratio == pytest.approx(1.9) and by_wall.low < 1


def test_the_recorded_samples_give_no_false_alarm_and_never_clear_a_slowed_cell():
    runs = map(json.loads, (BENCHMARKS / "gate_runs.jsonl").read_text().splitlines())
    loaded = [run for run in runs if run["gate"] == "bakeoff" and run["load"]]
    recording = runpy.run_path(str(BENCHMARKS / "gate_replay.py"))["Recording"].of(loaded)
    assert recording.identical(100)[0] <= 1
    assert recording.slowed(50, 1.2) == {Verdict.SLOWER: 50}
    slightly = recording.slowed(100, 1.05)
    assert slightly[Verdict.SLOWER] > slightly[Verdict.INCONCLUSIVE]
    assert slightly[Verdict.SAME] + slightly[Verdict.FASTER] == 0
