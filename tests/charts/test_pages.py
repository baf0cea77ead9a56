"""Both pages in headless Chromium, with no network."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import purerf as rf
from purerf.charts import report
from purerf.cli.main import main

NAME = "</script><b>"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def opened(path):
    """The page. Afterwards, it must have asked for nothing and complained of nothing."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, events = browser.new_context(offline=True).new_page(), []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert events == [path.as_uri()]


def test_the_report(tmp_path):
    points = rf.noisy_diagonal(rf.Key(0), 120)
    labels = [["<i>low</i>", "&amp; 'high'"][label] for label in points.targets]
    lines = [f"{x},{x**3},{x**5},{y},{label}" for (x, y), label in zip(points.rows, labels)]
    table, path = tmp_path / "table.csv", tmp_path / "report.html"
    table.write_text("\n".join([f"{NAME},a.b[0],datum['x'],back\\,<u>target", *lines]))
    assert main(["report", str(table), "--target", "last", "-o", str(path)]) == 0
    with opened(path) as page:
        assert page.locator("b, i, u").count() == 0
        assert page.locator("h1").inner_text() == "Predicting <u>target"
        drawn = set(page.locator("svg text").all_text_contents())
        assert {NAME, "a.b[0]", "datum['x']", "back\\", "<i>low</i>", "&amp; 'high'"} <= drawn
        assert page.locator("svg:visible").count() == 8
        assert "because these are correlated" in page.locator("p", has_text=NAME).inner_text()
        before = page.locator(".stage").screenshot()
        page.get_by_role("slider", name="Depth").fill("3")
        assert page.locator(".stage").screenshot() != before


def test_the_playground(tmp_path):
    assert main(["report", "--playground", "-o", str(tmp_path / "page.html")]) == 0
    with opened(tmp_path / "page.html") as page:
        first, second = page.locator(".stage").all()
        box = first.get_by_role("slider", name="Threshold").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + 100
        page.mouse.move(box["x"] + 100, middle[1])
        page.mouse.down()
        page.mouse.move(*middle)
        page.mouse.up()
        assert abs(first.locator(".cut:visible").bounding_box()["x"] - middle[0]) <= 2
        data = rf.noisy_diagonal(rf.Key(0, 0))
        halves = rf.classification([[x <= 0.5] for x, _ in data.rows], data.targets)
        (expected,) = rf.threshold_gains(halves, 0, criterion="entropy")
        assert first.locator("table:visible").inner_text().split()[-1] == f"{expected.gain:.3f}"

        pictures = [second.locator("svg:visible").screenshot()]
        second.get_by_role("slider", name="Depth").fill("6")
        pictures.append(second.locator("svg:visible").screenshot())
        for control in "Model", "Problem":
            second.get_by_role("combobox", name=control).select_option("1")
            pictures.append(second.locator("svg:visible").screenshot())
        assert len(set(pictures)) == 4


@pytest.mark.parametrize(
    "data",
    [
        rf.classification([["abc"[row % 3]] for row in range(12)], "xy" * 6),
        rf.regression([[7, None]] * 6, [3] * 6),
        rf.classification([[row, float("inf")] for row in range(24)], list(range(12)) * 2),
    ],
    ids=["categories", "constant", "many labels"],
)
def test_odd_tables_still_get_a_report(data):
    assert "A small tree to read" in report.report(data, rf.Key(0))


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 50)
    assert "a random sample of 50 rows" in report.report(rf.xor(rf.Key(0), 500), rf.Key(0))
