"""Users' text is shown as text in every chart, however the chart is altered and written."""

import re
from functools import cache, partial

import altair as alt
import pytest
import vl_convert

import purerf as rf
from purerf import charts
from purerf.charts.escaping import WORD_JOINER, escaped
from tests.charts.svg import drawn, texts

# Three would end a script or hide its end, one would end a string, and Vega reserves the others.
TEXTS = [
    "</script><b>",
    "</SCRIPT/><b>",
    "<!--<script>",
    "\\\"+a.b[0]+'\\",
    "constructor",
    "toString",
]


@cache
def calls(text):
    """Every chart, with the text wherever a user can put any."""
    names, key = [text, "y", f"{text}2"], rf.Key(0)
    rows = [[row % 7, row % 5, [text, "zebra"][row % 2]] for row in range(30)]
    labels = [["x", text, "z"][(row % 7 > 3) + row % 2] for row in range(30)]
    data = rf.classification(rows, labels, names=names, target=f"{text}3")
    amounts = rf.regression([row[:2] for row in rows], range(30), names=["x", "y"], target=text)
    tree, fit = rf.fit_tree(data), partial(rf.fit_forest, n_estimators=2)
    shap, dependence = rf.shap_values(tree, data), partial(rf.partial_dependence, tree, data)
    points = rf.sweep(lambda data, key, **_: rf.fit_tree(data), text, [text, 1], data, key)
    alike = rf.tree_correlation(fit, rf.disjoint_parts(data, key, 2), data, key)
    shuffled = rf.permutation_importance(tree, data, key)
    return [
        partial(charts.regions, rf.decision_regions(tree, data, 0, 1), text),
        partial(charts.regions, rf.decision_regions(rf.fit_tree(amounts), amounts, 0, 1)),
        partial(charts.gains, rf.threshold_gains(data, 0), text),
        partial(charts.sweep, points, text, text),
        partial(charts.curves, {text: [0, 1]}, text),
        partial(charts.correlation, {text: alike}, text, note=text),
        partial(charts.importance, rf.impurity_importance(tree), shuffled),
        partial(charts.tree, tree),
        partial(charts.waterfall, shap, output=text),
        partial(charts.shap_summary, shap, output=text),
        partial(charts.partial_dependence, dependence(0)),
        partial(charts.partial_dependence, dependence(2), output=text),
        partial(charts.partial_dependence, dependence([0, 2]), output=text),
        partial(charts.partial_dependence, dependence([2, 0])),
    ]


def joined(text):
    """Every chart in one, with tooltips. Altair joins only charts that have no configuration."""
    first, second, *others = [call(width=1200) for call in calls(text)]
    for chart in first, second, *others:
        chart.config = alt.Undefined
    whole = alt.vconcat((first | second).resolve_scale(color="independent"), *others)
    whole = whole.resolve_scale(color="independent").properties(title="All")
    return whole.configure_mark(tooltip=True).configure_legend(titleLimit=0)


def count(text, pieces):
    """How often the text appears, as it is or in the quotes that a rule puts around a category."""
    pattern = f"{re.escape(repr(text))}|{re.escape(text)}"
    return len(re.findall(pattern, "\n".join(pieces).replace(WORD_JOINER, ""), re.IGNORECASE))


@cache
def expected_count():
    """A harmless word shows how often the text should appear."""
    return count("harmless", texts(drawn(joined("harmless"))))


def test_every_chart_that_takes_text_is_tried():
    assert {call.func.__name__ for call in calls(TEXTS[0])} == {*charts.__all__} - {"pruning"}


def test_each_chart_alone_is_one_script(tmp_path):
    text = "</script><!--"
    for call in calls(text):
        chart = call()
        chart.save(tmp_path / "chart.html")
        saved = (tmp_path / "chart.html").read_text(encoding="utf-8")
        for page in saved, chart.to_html(), chart._repr_mimebundle_()["text/html"]:
            assert page.count("</script") == page.count("<script")
            assert "<!--" not in page
        assert count(text, texts(drawn(chart))) > 0


@pytest.mark.parametrize("text", TEXTS)
def test_a_browser_shows_the_text_of_joined_charts(text, tmp_path, open_page):
    path = tmp_path / "charts.html"
    joined(text).save(path, inline=True, embed_options={"renderer": "svg", "actions": False})
    page = open_page(path)
    page.wait_for_selector("svg")
    assert count(text, page.locator("svg text").all_text_contents()) == expected_count()
    assert page.locator("b").count() == 0


def test_a_notebook_shows_the_text_and_its_tooltip(tmp_path, open_page):
    """Vega is on the page already, as after a notebook's first chart, so nothing is fetched."""
    text, path = TEXTS[0], tmp_path / "notebook.html"
    chart = calls(text)[0]().configure_mark(tooltip=True)
    with alt.renderers.set_embed_options(renderer="svg", actions=False):
        cell = chart._repr_mimebundle_()["text/html"]
    vega = vl_convert.javascript_bundle()
    loader = "function define() {}; define.amd = true; const requirejs = { config() {} };"
    loader += "const require = (names, show) => show(vegaEmbed);"
    head = f'<meta charset="utf-8"><script>{vega}</script><script>{loader}</script>'
    path.write_text(head + cell, encoding="utf-8")
    page = open_page(path)
    page.locator(".role-mark.mark-symbol path").last.hover()
    page.wait_for_selector("#vg-tooltip-element td")
    assert count(text, [page.locator("#vg-tooltip-element").inner_text()]) == 1
    assert count(text, page.locator("svg text").all_text_contents()) == 4
    assert page.locator("b").count() == 0


def test_every_word_that_vega_reserves_can_be_drawn(browser):
    words = ["if", *browser.new_page().evaluate("Object.getOwnPropertyNames(Object.prototype)")]
    assert {*words} <= {*texts(drawn(charts.curves(dict.fromkeys(words, (0, 1)))))}


@pytest.mark.parametrize("text", ["</script>", "constructor"])
def test_the_escape_is_invisible_in_a_picture(text):
    def picture(text):
        chart = alt.Chart({"values": [{"text": text}]}).mark_text().encode(text="text:N")
        return vl_convert.vegalite_to_png(chart.properties(width=200).to_dict())

    assert picture(escaped(text)) == picture(text)
