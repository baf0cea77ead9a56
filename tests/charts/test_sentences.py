"""Each sentence of the report is true of the data of the chart beside it."""

import json
import re
from functools import cache
from html import unescape
from math import sqrt
from typing import NamedTuple
from unittest.mock import patch

import pytest

import purerf as rf
from purerf.analysis.spread import Spread
from purerf.charts.pages import feature_sections, model_sections, report
from purerf.charts.pages.study import Study
from purerf.charts.style import rounded
from tests.charts.tables import TABLES, classes

every_table = pytest.mark.parametrize("name", TABLES)


class Page(NamedTuple):
    study: Study
    words: str
    specs: list[dict]

    def charts(self, title):
        return [spec for spec in self.specs if title in " ".join(spec["title"]["text"])]

    def find(self, pattern):
        return re.search(pattern, self.words).groups()


@cache
def page_of(name):
    """The report, with each chart's specification in place of its picture."""
    study, specs = Study(TABLES[name](), rf.Key(0), name, None), []
    with patch("vl_convert.vegalite_to_svg", lambda spec, **_: specs.append(spec) or ""):
        parts = [part for section in report.SECTIONS for part in section(study)]
    return Page(study, words_of(parts), specs)


def words_of(parts):
    return unescape(re.sub(r"(<[^>]*>)+", "|", "".join(parts)))


def records(spec, field):
    return [row for rows in spec["datasets"].values() for row in rows if field in row]


def names(spec):
    return [row["name"].replace("\n", " ") for row in records(spec, "name")]


def note(spec):
    return " ".join(spec["title"].get("subtitle", []))


def number(text):
    return float(text.replace(",", ""))


def scores(page):
    rows = re.findall(r"\|(tree|bagging|forest|boosting|constant)\|([^|]+)\|", page.words)
    return {name: number(score) for name, score in rows}


def best_of(page, values):
    return (min if page.study.is_regression else max)(values)


@every_table
def test_the_best_model_is_named_and_explained(name):
    page = page_of(name)
    table, (best,) = scores(page), page.find(r"The best model is (\w+)")
    assert table[best] == best_of(page, table.values())
    (explained,) = page.find(r"explain the best model[^:]*: (\w+)")
    del table["constant"]
    assert table[explained] == best_of(page, table.values())
    kind = {"tree": rf.DecisionTree, "boosting": rf.GradientBoosting}.get(explained, rf.Forest)
    assert isinstance(page.study.model, kind)
    bars = records(page.charts("Two measures")[0], "impurity")
    assert bars[0]["impurity"] == max(rf.impurity_importance(page.study.model).values())


def test_the_tables_have_every_kind_of_model_explained():
    kinds = {type(page_of(name).study.model) for name in TABLES}
    assert kinds == {rf.DecisionTree, rf.Forest, rf.GradientBoosting}


@every_table
def test_it_warns_in_three_sections_if_a_constant_is_as_good(name):
    page = page_of(name)
    assert page.words.count("Warning:") == (3 if name == "noise" else 0)
    assert page.find(r"\|constant\|[^|]+\|[^|]+\|([^|]+)")[0].endswith("worse") == (name != "noise")


@every_table
def test_the_scores_by_trees_are_on_the_chart_and_end_at_the_tables(name):
    page = page_of(name)
    points = records(*page.charts("by number of"), "score")
    for model in {point["model"] for point in points}:
        curve = [point["score"] for point in points if point["model"] == model]
        said = rf"(\S+) with {len(curve) // 2} \w+ and (\S+) with {len(curve)}\."
        half, whole = page.find(f"{model.capitalize()}: {said}")
        assert (half, whole) == (rounded(curve[len(curve) // 2 - 1], 4), rounded(curve[-1], 4))
        assert number(whole) == scores(page)[model]


@every_table
def test_the_correlations_are_on_the_chart_or_said_to_be_left_out(name):
    page = page_of(name)
    charts = page.charts("How alike")
    assert ("how alike the trees are is left out" in page.words) == (not charts)
    for chart in charts:
        first, *_, last = records(chart, "correlation")
        said = page.find(r"two trees is (\S+) if they search one feature, and (\S+) if")
        assert said == (rounded(first["correlation"], 2), rounded(last["correlation"], 2))


@every_table
def test_the_best_depth_is_the_best_on_the_chart(name):
    page = page_of(name)
    points = records(*page.charts("against max_depth"), "mean")
    means = {point["value"]: point["mean"] for point in points if point["rows"] == "test rows"}
    depth, score = page.find(r"than a max_depth of (\w+), whose [a-z ]+ is (\S+)\. ")
    assert means[depth] == best_of(page, means.values())
    assert score == rounded(means[depth], 4)
    assert number(rounded(means["None"], 4)) == scores(page)["tree"]


def test_the_sentence_on_correlated_features_is_true_of_their_bars():
    page = page_of("twins")
    chart = page.charts("Two measures")[0]
    bars = dict(zip(names(chart), records(chart, "impurity")))
    listed, part, alone, together = page.find(
        r"correlated: (.*?)\. They account for (\d+%) .* at most (\S+), but .* costs (\S+), so"
    )
    members = [bars[name] for name in listed.split(", ")]
    assert members == [bar for bar in bars.values() if bar["group"] == members[0]["group"]]
    assert part == f"{sum(bar['impurity'] for bar in members):.0%}"
    assert alone == rounded(max(bar["mean"] for bar in members), 3)
    assert number(together) > sum(bar["mean"] for bar in members)


def test_a_group_is_understated_only_if_it_costs_more_than_its_bars_add_to():
    impurity = {f"x{position}": 0.05 for position in range(20)}
    alone = dict.fromkeys(impurity, Spread(0.01, 0, ()))

    def sentence(members, cost):
        together = Spread(cost, 0, ())
        return words_of(feature_sections._understated(members, impurity, alone, together))

    members = [*impurity][13:]
    assert "x13, x14 and 5 more that the chart leaves out" in sentence(members, 0.5)
    assert sentence(members, 0.07) == sentence(members[2:], 0.5) == ""


@every_table
def test_the_gain_curve_is_of_the_first_numeric_feature_by_impurity(name):
    page = page_of(name)
    leading = next(name for name in names(page.charts("Two measures")[0]) if name != "town")
    assert f"at each threshold of {leading}, the numeric" in page.words
    assert json.dumps([leading]) in json.dumps(page.charts("Best threshold"))


@every_table
def test_the_map_says_how_many_rows_it_leaves_out(name):
    page = page_of(name)
    for chart in page.charts("just two features"):
        dots = len(records(chart, "target")) - len(records(chart, "x2"))
        said = re.findall(r"It leaves out (\d+) row", page.words)
        assert dots + sum(map(int, said)) == len(page.study.data.rows)


@every_table
def test_the_shap_section_says_what_it_leaves_out(name):
    page = page_of(name)
    data, charts = page.study.data, page.charts("SHAP values")[::2]
    features, labels = len(data.schema.features), len(data.schema.labels)
    shown = len({line.split()[0].strip(":") for line in names(charts[0])})
    assert (f"The {shown} of {features} features" in note(charts[0])) == (shown < features)
    menu = f"The menu has the {len(charts)} commonest of {labels} classes"
    assert (menu in page.words) == (labels > max(len(charts), 2))
    rows = len(records(charts[0], "rank")) // shown
    assert f"one of {rows} rows" in note(charts[0])
    assert (f"a random {rows} of the {len(data.rows)} rows" in page.words) == (
        rows < len(data.rows)
    )
    assert ("raw score" in page.words) == ("raw score" in json.dumps(charts[0]))


@every_table
def test_partial_dependence_has_one_scale_and_says_what_it_leaves_out(name):
    page = page_of(name)
    schema, charts = page.study.data.schema, page.charts("Partial dependence")
    points = [point for chart in charts for point in records(chart, "mean")]
    means = [point["mean"] for point in points]
    for chart in charts:
        assert json.dumps([min(means), max(means)]) in json.dumps(chart)
    said = f"drawn for {len(charts)} of the {len(schema.features)} features"
    assert (said in page.words) == (len(charts) < len(schema.features))
    shown = len({point["class"] for point in points})
    said = f"They show the {shown} commonest of {len(schema.labels)} classes"
    assert (said in page.words) == (2 < shown < len(schema.labels))


@pytest.mark.parametrize("count", [2, 3])
def test_a_boosted_classifier_is_explained_in_raw_scores_and_on_a_sample(count):
    data = classes(count, 2)
    with (
        patch.object(Study, "explained", "boosting"),
        patch.object(feature_sections, "MOST_EXPLAINED_ROWS", 50),
    ):
        words = words_of(feature_sections.what_features_do(Study(data, rf.Key(0), "", None)))
    assert "moves the model's raw score" in words
    assert "added to the raw score of" in words
    assert "mean class probability over 50 rows" in words


def test_many_categories_are_drawn_and_a_useless_feature_is_flat():
    town, area, useless = page_of("houses").charts("Partial dependence")
    assert "The 10 highest and the 10 lowest of 25" in note(town)
    assert {"town 24", "town 0"} <= {*names(town)}
    heights = [
        max(means) - min(means)
        for means in ([point["mean"] for point in records(one, "mean")] for one in (area, useless))
    ]
    assert heights[1] < heights[0] / 10


@pytest.mark.parametrize("name", ["houses", "noise"])
def test_errors_are_in_the_targets_units(name):
    page = page_of(name)
    study = page.study
    errors = rf.cross_validate({"tree": rf.fit_tree}, study.data, study.fold_key).scores["tree"]
    assert scores(page)["tree"] == pytest.approx(sum(map(sqrt, errors.values)) / 5, rel=5e-4)
    span = max(study.data.targets) - min(study.data.targets)
    for field in "strength", "high":
        assert all(abs(row[field]) < span for spec in page.specs for row in records(spec, field))
    assert f": predicts {study.data.schema.target} = " in page.words


@every_table
def test_no_number_has_an_exponent(name):
    page = page_of(name)
    assert not re.search(r"\de[-+]\d", page.words + str([spec["title"] for spec in page.specs]))


def test_rounding_errors_do_not_part_tied_models():
    study = Study(TABLES["separable"](), rf.Key(0), "", None)
    folds = {"tree": [0.1, 0.2, 0.3], "forest": [0.3, 0.3, 0], "constant": [0, 0.1, 0.2]}
    given = {name: [[score] for score in scores] for name, scores in folds.items()}
    with patch.object(Study, "fold_scores", given):
        assert study.validation.difference("forest", "tree").mean != 0
        words = words_of(model_sections.how_models_compare(study))
    assert "|0 ± 0.2, tied|" in words
    assert "|-0.1 ± 0, worse|" in words


@every_table
def test_it_says_when_rows_have_weights_or_boosting_is_left_out(name):
    page = page_of(name)
    assert ("The rows have weights" in page.words) == (name == "separable")
    assert ("Boosting is left out" in page.words) == ("boosting" not in scores(page))
