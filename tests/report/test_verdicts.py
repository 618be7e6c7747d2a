from made_up import cell, sweep

from bakeoff.analysis.ranking import summarize
from bakeoff.report.verdicts import failures, verdicts


def said(rows, by=verdicts):
    return [f"{paragraph.lead} {paragraph.text}" for paragraph in by(summarize(rows))]


def test_one_backend_that_wins_at_every_size():
    assert said(
        sweep("quick", float, (10, 1000)) + sweep("numpy", lambda n: 2 * n, (10, 1000))
    ) == ["fit: use quick. In both cases, at 10 to 1,000 rows, it is 2.00× as fast as numpy."]


def test_a_lead_that_changes_with_size():
    assert said(sweep("light", lambda n: n**2 / 400) + sweep("heavy", float)) == [
        "fit: use light at 10 to 100 rows, heavy at 1,000 to 10,000 rows."
        " light is 4.00× to 40.0× as fast as heavy. heavy is 2.50× to 25.0× as fast as light."
    ]


def test_a_lead_that_size_does_not_explain():
    rows = cell("a", 1.0, "fit/wide", rows=9) + cell("b", 2.0, "fit/wide", rows=9)
    rows += cell("a", 3.0, "fit/tall", rows=9) + cell("b", 1.0, "fit/tall", rows=9)
    assert said(rows) == [
        "fit: it depends on the case."
        " In wide, a is 2.00× as fast as b. In tall, b is 3.00× as fast as a."
    ]


def test_a_tie_names_both():
    assert said(cell("a", 1.0) + cell("b", 1.01)) == [
        "fit: use a or b. In the one case, they are too close to call."
    ]


def test_a_winner_that_is_wrong_elsewhere_is_never_recommended_without_saying_so():
    rows = cell("risky", 1.0, "fit/easy") + cell("risky", case="fit/hard", status="wrong")
    assert said(rows + cell("numpy", 2.0, "fit/easy")) == [
        "fit: use risky. In 1 of 2 cases, it is 2.00× as fast as numpy."
        " But risky failed: wrong in 1 case. No winner in hard."
    ]


def test_a_faster_backend_that_cannot_win_is_explained():
    (sentence,) = said(cell("memo", 0.1, flags=["cached"]) + cell("numpy"))
    assert sentence.startswith("fit: use numpy.")
    assert sentence.endswith("memo took less time in 1 case, but cannot win: flagged cached.")


def test_a_winner_that_is_slow_to_start_is_said_to_be():
    (sentence,) = said(cell("jit", 0.1, first_seconds=9.0) + cell("numpy", first_seconds=1.0))
    assert sentence.endswith("Its first call takes 9.00 s.")


def test_nothing_right_means_no_winner():
    rows = cell("a", status="crashed")
    assert said(rows) == ["fit: no winner. No backend gave a right answer."]
    assert said(rows, failures) == ["What failed: a (crashed in 1 case)."]
    assert said(cell("a") + cell("b", status="unsupported"), failures) == []


def test_each_machine_gets_its_own_verdict():
    rows = cell("a", 1.0, "fit/x") + cell("b", 5.0, "fit/y", machine="Slide rule")
    leads = [sentence.partition(".")[0] for sentence in said(rows)]
    assert leads == ["fit, on machine 1: use a", "fit, on machine 2: use b"]
