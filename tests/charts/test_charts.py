"""Charts show what they are given, fit their width, and the examples in their docs run."""

import json
from itertools import pairwise

import pytest
from attrs import evolve

import purerf as rf
from purerf import charts, check
from purerf.spec.tree import from_preorder, preorder
from tests.charts import gallery
from tests.charts.svg import drawn, records, texts
from tests.test_docs import ROOT, run_examples

DATA = rf.noisy_diagonal(rf.Key(0))
TREE = rf.fit_tree(DATA)
GALLERY = gallery.gallery()


def test_the_examples_save_as_svg_and_png(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(ROOT / "docs" / "charts.md", ["pycon charts"])
    assert (tmp_path / "regions.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(tmp_path.glob("*.svg"))) == 12


def test_every_chart_is_in_the_gallery_and_in_the_docs():
    assert {getattr(draw.func, "__name__", None) for draw in GALLERY.values()} == {*charts.__all__}
    manual = (ROOT / "docs" / "charts.md").read_text(encoding="utf-8")
    assert [name for name in charts.__all__ if f"| `{name}(" not in manual] == []


@pytest.mark.parametrize("width", [280, 608])
@pytest.mark.parametrize("name", GALLERY)
def test_a_chart_fits_its_width(name, width):
    assert 0.7 * width <= float(drawn(GALLERY[name](width=width)).get("width")) <= width


@pytest.mark.parametrize("name", GALLERY)
def test_too_narrow_a_width_is_refused(name):
    with pytest.raises(rf.ParameterError, match=r"width must be .* 280 or more"):
        GALLERY[name](width=100)


def test_a_chart_shows_in_a_notebook():
    assert charts.gains(rf.threshold_gains(DATA, "x"))._repr_mimebundle_()


def test_the_gain_curve_steps_at_the_data():
    data = rf.classification([[0], [1], [2], [10]], "aabb")
    *curve, best = records(charts.gains(rf.threshold_gains(data, 0)), "gain")
    assert [corner["x"] for corner in curve] == [0, 0, 1, 2, 10, 10]
    assert [corner["gain"] for corner in curve] == pytest.approx([0, 1 / 6, 0.5, 1 / 6, 0, 0])
    assert best == {"x": 1.5, "gain": 0.5}


def test_a_drawing_rounds_what_the_rules_give_in_full():
    tree = rf.fit_tree(rf.regression([[74.32], [74.33]], [1 / 3, 2]))
    assert rf.to_text(tree).startswith("x0 <= 74.32499999999999")
    assert texts(drawn(charts.tree(tree))) == [
        "all rows",
        "x0 <= 74.325: predicts target = 0.33333 (1 sample)",
        "x0 > 74.325: predicts target = 2 (1 sample)",
    ]
    assert "or missing" in texts(drawn(charts.tree(tree, mention_missing=True)))[1]


def test_a_drawing_shows_every_category_of_a_long_rule():
    names = [f"category {number}" for number in range(30)]
    tree = rf.fit_tree(rf.classification([[name] for name in names], "ab" * 15))
    rules = rf.to_text(tree).splitlines()
    assert texts(drawn(charts.tree(tree, mention_missing=True, width=280)))[1:] == rules


def test_a_finding_is_marked_on_its_node_or_on_what_hides_it():
    nodes = preorder(TREE.root)
    at = [at for at, node in enumerate(nodes) if isinstance(node, rf.Leaf)][-2]
    nodes[at] = evolve(nodes[at], value=nodes[at].value[::-1])
    faulty = evolve(TREE, trees=(from_preorder(nodes),))
    report = check.audit(faulty, DATA)
    lines = texts(drawn(charts.tree(faulty, report, max_depth=50)))
    assert [position for position, line in enumerate(lines) if "←" in line] == [at]
    assert "below here" in texts(drawn(charts.tree(faulty, report, max_depth=0)))[0]


def test_a_waterfall_leads_from_the_base_value_to_the_output():
    data = gallery.table()
    tree = rf.fit_tree(data, max_depth=3)
    found = rf.shap_values(tree, data)
    chart = charts.waterfall(found, 17, output="Chinstrap", most=2)
    bars = records(chart, "start")
    assert bars[0]["start"] == found.base[1]
    assert all(one["end"] == other["start"] for one, other in pairwise(bars))
    assert bars[-1]["end"] == pytest.approx(rf.predict_proba(tree, data.rows)[17][1], abs=1e-12)
    assert "2 other features" in texts(drawn(chart))
    assert f"{gallery.LENGTH} is missing" in texts(drawn(charts.waterfall(found, 17)))
    with pytest.raises(rf.ParameterError, match="Chinstrap"):
        charts.waterfall(found, output="Emperor")
    with pytest.raises(rf.ParameterError, match="no row 90"):
        charts.waterfall(found, 90)


def test_a_summary_puts_each_rows_value_on_its_features_line():
    data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 8, 2, 10])
    chart = charts.shap_summary(rf.shap_values(rf.fit_tree(data), data))
    assert [row["name"] for row in records(chart, "name")] == ["x1", "x0"]
    dots = {(round(dot["row"]), dot["amount"], dot["rank"]) for dot in records(chart, "rank")}
    assert dots == {(0, -4, 0.25), (0, 4, 0.75), (1, -1, 0.25), (1, 1, 0.75)}


def test_partial_dependence_steps_at_the_models_thresholds():
    data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8])
    chart = charts.partial_dependence(rf.partial_dependence(rf.fit_tree(data), data, 0))
    assert [(at["x"], at["mean"]) for at in records(chart, "mean")] == [(0, 0), (0.5, 4), (1, 4)]


@pytest.mark.parametrize("trees", [1, 20], ids=["few steps", "many steps"])
def test_each_cell_of_a_heat_map_has_the_mean_at_its_centre(trees):
    found = rf.partial_dependence(rf.fit_forest(DATA, rf.Key(0), n_estimators=trees), DATA, [1, 0])
    cells = records(charts.partial_dependence(found), "mean")
    assert 4 < len(cells) <= 60 * 60
    for cell in cells:
        centre = (cell["x"] + cell["x2"]) / 2, (cell["y"] + cell["y2"]) / 2
        assert cell["mean"] == found.at(*centre)[1]


@pytest.mark.parametrize("features", [0, 1, 2, [0, 1], [2, 0]], ids=str)
def test_odd_columns_can_be_drawn(features):
    rows = [[name, None, 7] for name in ("constructor", "']; <b>", "__proto__")]
    data = rf.regression(rows, [1, 2, 3])
    found = rf.partial_dependence(rf.fit_tree(data), data, features, individual=True)
    words = texts(drawn(charts.partial_dependence(found)))
    assert ({row[0] for row in rows} <= set(words)) == (features not in (1, 2))
    assert not any("NaN" in word for word in words)


def test_an_imported_forest_without_names_is_drawn_as_our_own_is():
    ours = rf.fit_forest(DATA, rf.Key(0), n_estimators=3)
    saved = json.loads(rf.dumps(ours))
    fields = {name: saved[name] for name in ("format", "version", "labels", "trees")}
    handed_over = {"model": "imported", "features": ["x0", "x1"], "target": "label"}
    theirs = rf.loads(json.dumps(fields | handed_over))

    def pictures(model):
        shuffled = rf.permutation_importance(model, DATA, rf.Key(1))
        yield charts.importance(rf.impurity_importance(model), shuffled)
        yield charts.regions(rf.decision_regions(model, DATA, "x", "y", resolution=4))
        yield charts.curves({"forest": rf.score_by_trees(model, DATA)})

    for own, other in zip(pictures(ours), pictures(theirs)):
        assert texts(drawn(own)) == texts(drawn(other))
    rules = [
        line.replace("x0", "x").replace("x1", "y") for line in texts(drawn(charts.tree(theirs)))
    ]
    assert rules == texts(drawn(charts.tree(ours)))


def test_importances_of_different_features_are_refused():
    shuffled = rf.permutation_importance(TREE, DATA, rf.Key(0), groups={"both": ["x", "y"]})
    with pytest.raises(rf.ParameterError, match="no permutation importance for the feature 'x'"):
        charts.importance(rf.impurity_importance(TREE), shuffled)


def test_a_waterfall_does_not_show_rounding_errors():
    found = evolve(rf.shap_values(TREE, DATA.rows[:1]), base=(0.3,) * 2, values=[[[-0.1], [-0.2]]])
    words = " ".join(texts(drawn(charts.waterfall(evolve(found, outputs=("1",))))))
    assert "From the base value, 0.3, to this row's output, 0." in words
    assert "e-" not in words


def words_of(chart):
    return " ".join(texts(drawn(chart)))


def towns(count):
    """Town number n has the target n."""
    numbers = [*range(count)] * 2
    return rf.regression([[f"t{number}"] for number in numbers], numbers, names=["town"])


@pytest.mark.parametrize(
    ("count", "lines"),
    [(2, [1, 0]), (7, [6, 5, 4, 3, 2, 1, 0]), (25, [24, 23, 22, None, 2, 1, 0])],
)
def test_a_summary_gives_the_highest_and_lowest_categories_a_line_each(count, lines):
    data = towns(count)
    chart = charts.shap_summary(rf.shap_values(rf.fit_tree(data), data))
    names = [f"town = 't{n}'" if n is not None else "town: 19 other values" for n in lines]
    assert [row["name"] for row in records(chart, "name")] == names
    dots = records(chart, "rank")
    assert len(dots) == len(data.rows)
    for dot in dots:
        town = round(dot["amount"] + (count - 1) / 2)
        assert lines[round(dot["row"])] == (town if town in lines else None)


def test_partial_dependence_draws_the_highest_and_lowest_of_many_categories():
    data = towns(25)
    chart = charts.partial_dependence(rf.partial_dependence(rf.fit_tree(data), data, 0), most=5)
    assert [row["name"] for row in records(chart, "name")] == ["t24", "t23", "t22", "t1", "t0"]
    assert [(dot["row"], dot["mean"]) for dot in records(chart, "mean")] == [
        *enumerate([24, 23, 22, 1, 0])
    ]
    assert "The 3 highest and the 2 lowest of 25 values." in words_of(chart)


def test_with_many_classes_it_draws_the_most_unusual_categories():
    data = rf.classification(towns(25).rows, ("a" * 23 + "bc") * 2)
    chart = charts.partial_dependence(rf.partial_dependence(rf.fit_tree(data), data, 0), most=2)
    assert [row["name"] for row in records(chart, "name")] == ["t23", "t24"]
    assert "The 2 of 25 values" in words_of(chart)


@pytest.mark.parametrize("name", ["dependence", "dependence_categories", "dependence_two"])
def test_limits_fix_the_scale_of_partial_dependence(name):
    assert "400" in texts(drawn(GALLERY[name](limits=(0, 400))))


@pytest.mark.parametrize(
    ("name", "options", "note"),
    [
        ("shap_summary", {"most": 2}, "The 2 of 4 features"),
        ("importance", {"most": 3}, "The 3 of 4 features"),
        ("regions", {}, "Other features are held"),
        ("gains", {}, "Missing values go to"),
        ("pruning", {}, "An alpha of 0 is drawn"),
        ("dependence_two", {}, "Missing numbers are not drawn"),
    ],
)
def test_a_chart_says_what_it_leaves_out(name, options, note):
    assert note in words_of(GALLERY[name](**options))


def test_a_chart_of_part_of_a_forest_says_so():
    forest = rf.fit_forest(DATA, rf.Key(0), n_estimators=20)
    assert "Tree 3, one of 20" in words_of(charts.tree(forest, tree=3))
    for model in forest, TREE:
        heat_map = charts.partial_dependence(rf.partial_dependence(model, DATA, [0, 1]))
        assert ("x is sampled at 60" in words_of(heat_map)) == (model is forest)


def test_a_drawing_counts_the_findings_that_it_does_not_spell_out():
    nodes = [
        evolve(node, value=node.value[::-1]) if isinstance(node, rf.Leaf) else node
        for node in preorder(TREE.root)
    ]
    faulty = evolve(TREE, trees=(from_preorder(nodes),))
    report = check.audit(faulty, DATA)
    more = f"(and {len(report.findings) - 1} more findings)"
    assert more in words_of(charts.tree(faulty, report, max_depth=0))


@pytest.mark.parametrize("count", [20, 21])
def test_a_legend_says_when_colours_repeat(count):
    chart = charts.curves({f"model {number}": [0, 1] for number in range(count)})
    assert ("colours repeat" in words_of(chart)) == (count > 20)


def test_long_names_that_differ_at_the_end_can_be_told_apart():
    data = rf.regression([["a long name " * 20 + end] for end in ("east", "west")], [0, 1])
    chart = charts.partial_dependence(rf.partial_dependence(rf.fit_tree(data), data, 0), width=280)
    assert [row["name"][-4:] for row in records(chart, "name")] == ["east", "west"]
