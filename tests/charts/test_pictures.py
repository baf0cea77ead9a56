"""The pictures in the docs are those that purerf draws now."""

from xml.etree import ElementTree

from tests.charts.pictures import draw_all
from tests.charts.svg import texts
from tests.test_docs import ROOT


def contents(docs):
    """Each picture's words, and its marks' colours. Their exact places depend on the fonts."""
    roots = {path.relative_to(docs): ElementTree.parse(path) for path in docs.rglob("*.svg")}
    return {name: (texts(root), colours(root)) for name, root in roots.items()}


def colours(root):
    """A gradient's number is left out, since it counts the charts that were drawn before."""
    return [mark.get("fill", "").partition("_")[0] for mark in root.iterfind(".//{*}path")]


def test_the_pictures_are_up_to_date(tmp_path):
    """If this fails, run `python -m tests.charts.pictures`."""
    (tmp_path / "guide").mkdir()
    draw_all(tmp_path)
    fresh, committed = contents(tmp_path), contents(ROOT / "docs")
    assert fresh.keys() == committed.keys()
    assert [name for name in fresh if fresh[name] != committed[name]] == []
