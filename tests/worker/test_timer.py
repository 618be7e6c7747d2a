"""What the clock counts, shown with a clock that only the test moves."""

import pytest

from bakeoff.worker import hook, timer
from bakeoff.worker.faults import Misuse


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    def spend(self, seconds):
        self.now += seconds
        return seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (timer, hook):
        monkeypatch.setattr(module, "perf_counter", clock)
    return clock


def steady(function, **hooks):
    return hook.Hook(function, **hooks).call({}, timer.steady)


@pytest.mark.parametrize("seconds", [1e-7, 1e-3, 0.1, 30])
def test_the_time_is_that_of_one_call_however_often_it_is_repeated(clock, seconds):
    assert steady(lambda: clock.spend(seconds)).reading.seconds == pytest.approx(seconds)


def test_a_long_call_is_made_once(clock):
    steady(lambda: clock.spend(30))
    assert clock.now == 30


def test_an_interrupted_lap_does_not_move_the_time(clock):
    costs = iter([0.001, 0.001, 0.02, *[0.001] * 50])
    assert steady(lambda: clock.spend(next(costs))).reading.seconds == pytest.approx(0.001)


def test_conversions_and_setup_are_outside_the_clock_and_counted_once(clock):
    def entropy(timed):
        clock.spend(0.005)
        return timed(clock.spend, setup=lambda: (clock.spend(0.002) / 2,))

    call = steady(entropy)
    assert (call.reading.seconds, call.outside) == pytest.approx((0.001, 0.007))


def test_the_clock_waits_for_the_device(clock):
    queued = []

    def synchronize():
        clock.spend(sum(queued))
        queued.clear()

    call = steady(lambda: queued.append(0.01), synchronize=synchronize)
    assert call.reading.seconds == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda timed: 1, "never called it"),
        (lambda timed: timed(int) + timed(int), "twice"),
        (lambda timed: timed(3), r"timed\(f, x\), not timed\(f\(x\)\)"),
    ],
)
def test_a_misuse_of_timed_is_explained(function, words):
    with pytest.raises(Misuse, match=words):
        steady(function)
