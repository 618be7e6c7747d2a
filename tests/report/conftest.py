import shutil

import pytest

from bakeoff.analysis.ranking import summarize
from bakeoff.report.files import write_report

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET, timeout=180_000)


@pytest.fixture
def open_page(browser):
    """Opens an HTML file. The test fails if the page logs, raises or requests anything."""
    pages, trouble = [], []

    def open_(path, width=1280, dark=False, **options):
        page = browser.new_page(
            viewport={"width": width, "height": 800},
            color_scheme="dark" if dark else "light",
            offline=True,
            **options,
        )
        pages.append(page)
        page.set_default_timeout(120_000)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def open_run(open_page, tmp_path):
    """Opens the report on these rows."""
    return lambda rows, **options: open_page(write_report(summarize(rows), tmp_path), **options)
