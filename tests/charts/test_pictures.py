"""The pictures in the docs are those that purerf draws now."""

from xml.etree import ElementTree

from tests.charts.pictures import draw_all
from tests.charts.svg import texts
from tests.test_docs import ROOT


def contents(docs):
    """Each picture's words, and its marks' colours. Their exact places depend on the fonts."""
    roots = {path.relative_to(docs): ElementTree.parse(path) for path in docs.rglob("*.svg")}
    return {
        name: (texts(root), [mark.get("fill") for mark in root.iterfind(".//{*}path")])
        for name, root in roots.items()
    }


def test_the_pictures_are_up_to_date(tmp_path):
    """If this fails, run `python -m tests.charts.pictures`."""
    (tmp_path / "guide").mkdir()
    draw_all(tmp_path)
    assert contents(tmp_path) == contents(ROOT / "docs")
