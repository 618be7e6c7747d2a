import pytest

from bakeoff.progress import Countdown


def test_time_left_follows_each_cells_pace_and_drops_a_cell_that_stopped():
    slow, fast, later = ("tsne/a", "slow", 1), ("tsne/a", "fast", 1), ("tsne/b", "slow", 1)
    countdown = Countdown({slow: 3, fast: 3, later: 2})
    countdown.count(slow, 10, stopped=False)
    countdown.count(fast, 2, stopped=False)
    assert countdown.seconds_left == pytest.approx(2 * 10 + 2 * 2 + 2 * 6)
    countdown.count(slow, 0, stopped=True)
    assert (countdown.done, countdown.total) == (4, 8)
    assert countdown.seconds_left == pytest.approx(2 * 2 + 2 * 3)


def test_a_task_that_has_not_started_is_counted_and_not_guessed_at():
    slow, quick = ("tsne/a", "one", 1), ("entropy/a", "one", 1)
    countdown = Countdown({slow: 2, quick: 500})
    countdown.count(slow, 100, stopped=False)
    assert (countdown.seconds_left, countdown.tasks_ahead) == (100, 1)
    countdown.count(quick, 1, stopped=False)
    assert (countdown.seconds_left, countdown.tasks_ahead) == (599, 0)
