"""The report, in a browser."""

import re
from functools import partial

import pytest

import purerf as rf
from purerf.charts.pages import report, study
from purerf.cli.main import main
from tests.charts import gallery
from tests.charts.svg import assert_shown_whole

NAMES = ["</script><b>", "a.b[0]", "datum['x']", "back\\"]
LABELS = ["<i>low</i>", "&amp; 'high'"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Only the first column has no twin, so the sentence on the map is sure to name it."""
    folder, points = tmp_path_factory.mktemp("report"), rf.noisy_diagonal(rf.Key(0), 120)
    lines = [
        f"{y},{x},{x**3},{x**5},{LABELS[label]}"
        for (x, y), label in zip(points.rows, points.targets)
    ]
    table, page = folder / "points.csv", folder / "report.html"
    table.write_text("\n".join([",".join([*NAMES, "<u>target"]), *lines]))
    assert main(["report", str(table), "--target", "last", "-o", str(page)]) == 0
    return page


def test_users_text_stays_text(path, open_page):
    page = open_page(path)
    assert page.locator("b, i, u").count() == 0
    assert page.locator("h1").inner_text() == "Predicting <u>target"
    assert {*NAMES, *LABELS} <= set(page.locator("svg text").all_text_contents())
    assert page.locator("p", has_text=NAMES[0]).count() > 0


def test_it_names_the_file_the_columns_and_the_best_model(path, open_page):
    page = open_page(path)
    words = page.locator("body").inner_text()
    columns, models = page.locator("table").all()
    assert "points.csv gave 120 rows and 4 features" in words
    assert columns.locator("td:first-child").all_inner_texts() == NAMES
    rows = [row.split("\t") for row in models.locator("tr").all_inner_texts()[1:]]
    scores = {name: score for name, score, *_ in rows}
    best = re.search(r"The best model is (\w+)", words)[1]
    assert float(scores[best]) == max(map(float, scores.values()))
    assert f"{scores['forest']} with {study.TREES}." in words
    assert all(f"{name.capitalize()} is " in words for name in scores)
    assert "sets of only 15 rows" in " ".join(page.locator("tspan").all_text_contents())


def test_its_scores_are_those_of_cross_validation():
    found = study.Study(rf.noisy_diagonal(rf.Key(0), 40), rf.Key(1), "points", None)
    bagging = partial(rf.fit_forest, n_estimators=study.TREES, max_features=None)
    fits = {"tree": rf.fit_tree, "bagging": bagging}
    for name, spread in rf.cross_validate(fits, found.data, found.fold_key).scores.items():
        assert found.validation.scores[name] == spread


def test_the_keyboard_deepens_the_tree(path, open_page):
    page = open_page(path)
    assert page.locator("svg:visible").count() == 11
    before = page.locator(".outline span:visible").all_text_contents()
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    after = page.locator(".outline span:visible").all_text_contents()
    assert len(after) > len(before)
    assert not any("missing" in line for line in after)
    assert page.locator(".outline .outline .outline:visible").count() > 0
    assert not re.search(r"\d{7}", " ".join(after))


def test_without_scripts_it_starts_the_same(tmp_path, open_page):
    path = tmp_path / "report.html"
    data = rf.classification([[row] for row in range(15)], sorted("abc" * 5))
    path.write_text(report.report(data, rf.Key(0), "abc.csv"), encoding="utf-8")
    on, off = open_page(path), open_page(path, java_script_enabled=False)
    for parts in ".stage svg:visible", ".outline span:visible", "output":
        assert off.locator(parts).all_text_contents() == on.locator(parts).all_text_contents() != []


def test_every_screen_shows_it_whole(path, tmp_path, open_page):
    long_names = tmp_path / "report.html"
    long_names.write_text(report.report(gallery.table(), rf.Key(0), "x" * 60), encoding="utf-8")
    for file, width in (path, 360), (long_names, 360), (long_names, 660), (long_names, 1200):
        page = open_page(file, width)
        page.get_by_role("slider", name="Depth").fill("4")
        assert_shown_whole(page)
    summary = page.locator(".stage svg:visible").first
    page.get_by_role("combobox", name="Class").select_option(label="Chinstrap")
    assert "Chinstrap" in summary.text_content()


@pytest.mark.parametrize(
    "data",
    [
        rf.classification([["abc"[row % 3]] for row in range(12)], "xy" * 6),
        rf.regression([[7, None]] * 6, [3] * 6),
        rf.classification([[row, float("inf")] for row in range(24)], list(range(12)) * 2),
        rf.classification([[row] for row in range(16)], "abcd" * 4, weights=[0, 1, 1, 1] * 4),
    ],
    ids=["categories", "constant", "many classes", "a class of no weight"],
)
def test_odd_tables_still_get_a_report(data):
    page = report.report(data, rf.Key(0), "odd.csv")
    assert "A small tree to read" in page
    assert not re.search(r"\b(nan|NaN)\b", page)


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(study, "MOST_ROWS", 50)
    page = report.report(rf.xor(rf.Key(0), 500), rf.Key(0), "xor.csv")
    assert "a random sample of 50 rows" in page


def test_several_targets_are_refused():
    with pytest.raises(rf.ParameterError, match="the report is for one target"):
        report.report(rf.regression([[0], [1]], [(1, 2), (3, 4)]), rf.Key(0), "pairs.csv")
