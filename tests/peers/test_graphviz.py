"""The real Graphviz draws users' text as it is."""

import subprocess
from xml.etree import ElementTree

import pytest

import purerf as rf


@pytest.mark.parametrize(
    "name", ["<b>x</b>", 'say "hi"', "a\\", r"\N \G \l", "&amp; &#65;", "{é|ü}"]
)
def test_a_name_stays_text(name):
    tree = rf.fit_tree(rf.classification([[1], [2]], ["=1+1", "<b>"], names=[name]))
    drawing = subprocess.check_output(["dot", "-Tsvg"], input=rf.to_dot(tree).encode())
    texts = {node.text for node in ElementTree.fromstring(drawing).iterfind(".//{*}text")}
    assert texts == {
        f"{name} <= 1.5",
        "A missing value follows the solid arrowhead.",
        "yes",
        "no",
        "'=1+1' (1 sample)",
        "'<b>' (1 sample)",
    }
