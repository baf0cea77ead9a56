"""Charts show what they are given, and the examples in their docs run."""

from xml.etree import ElementTree

from attrs import evolve

import purerf as rf
from purerf import charts, check
from purerf.spec.tree import preorder
from tests.check.faults import replaced
from tests.test_docs import ROOT, run_examples

DATA = rf.noisy_diagonal(rf.Key(0))
TREE = rf.fit_tree(DATA)


def texts(chart, tmp_path):
    chart.save(tmp_path / "chart.svg")
    return [node.text for node in ElementTree.parse(tmp_path / "chart.svg").iterfind(".//{*}text")]


def test_the_examples_save_as_svg_and_png(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(ROOT / "docs" / "charts.md", ["pycon charts"])
    assert (tmp_path / "regions.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(tmp_path.glob("*.svg"))) == 8


def test_a_drawing_has_the_trees_rules(tmp_path):
    rules = [line.replace("|  ", "") for line in rf.to_text(TREE, max_depth=4).splitlines()]
    assert texts(charts.tree(TREE), tmp_path) == ["all rows", *rules]


def test_a_finding_is_marked_on_its_node_or_on_what_hides_it(tmp_path):
    at, leaf = [
        (at, node) for at, node in enumerate(preorder(TREE.root)) if isinstance(node, rf.Leaf)
    ][-2]
    faulty = evolve(TREE, root=replaced(TREE.root, at, evolve(leaf, value=leaf.value[::-1])))
    report = check.audit(faulty, DATA)
    lines = texts(charts.tree(faulty, report, max_depth=50), tmp_path)
    assert [position for position, line in enumerate(lines) if "wrong" in line] == [at]
    assert "below here" in texts(charts.tree(faulty, report, max_depth=0), tmp_path)[0]


def test_a_chart_shows_in_a_notebook():
    assert charts.gains(rf.threshold_gains(DATA, "x"))._repr_mimebundle_()
