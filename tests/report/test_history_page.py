from datetime import UTC, datetime

from bakeoff.history.reading import read_trends
from bakeoff.report.files import write_document
from bakeoff.report.history import history_page
from bakeoff.store.trial import Trial
from bakeoff.store.writing import recording

NAME = "</script><img src=x>"


def test_the_history_page_draws_its_change_and_keeps_names_as_text(open_page, tmp_path):
    for day in range(1, 9):
        trial = Trial(
            run_id=f"run{day}",
            started=datetime(2027, 1, day, tzinfo=UTC),
            commit=f"{day}'\"]abcdefgh",
            machine="m",
            task="entropy",
            case=f"entropy/{NAME}",
            backend=NAME,
            status="ok",
            seconds=1.0 if day < 5 else 2.0,
        )
        with recording(tmp_path / "results" / f"{day}.parquet") as journal:
            journal.append(trial)
    document = history_page(read_trends(tmp_path / "results"))
    page = open_page(write_document(document, tmp_path, "history")[0], width=390)
    assert f"{NAME} got 2.00× slower" in page.inner_text("body")
    assert page.locator("svg line[stroke-dasharray]").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
