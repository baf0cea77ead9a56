"""Printed trees."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.show.words import outcome
from purerf.spec.predict import leaf_for
from purerf.spec.tree import leaves
from tests import strategies as some


@given(some.cases())
def test_there_is_a_line_for_each_edge(case):
    tree = rf.fit_tree(case[0], **case[1])
    edges = 2 * len(leaves(tree.root)) - 2
    assert len(rf.to_text(tree).splitlines()) == max(edges, 1)
    assert rf.to_dot(tree).count(" -> ") == edges


def test_only_the_top():
    tree = rf.fit_tree(rf.classification([[1], [2], [3], [3]], "abbc"))
    assert rf.to_text(tree, max_depth=0) == "always: ... (4 samples, 3 leaves)"
    assert rf.to_text(tree).endswith("|  x0 > 2.5 or missing: 'b' (2 samples, probability 0.5)")
    with pytest.raises(rf.ParameterError, match="no tree 1"):
        rf.to_text(tree, tree=1)


def test_names_cannot_break_lines_or_command_a_terminal():
    text = rf.to_text(
        rf.fit_tree(rf.classification([[1], [2]], ["\n", "\x1b"], names=["a\x1b[2J"]))
    )
    assert all(map(str.isprintable, text.split("\n")))
    assert text.count("\n") == 1


@given(some.models(), st.data())
def test_a_path_ends_in_the_rows_leaf_and_uses_the_rules_words(model, draws):
    row = draws.draw(some.new_rows(model.schema))[0]
    *conditions, end = rf.decision_path(model, row)
    assert end == outcome(model, leaf_for(model.trees[0], row))
    lines = iter(rf.to_text(model).splitlines())
    for level, words in enumerate(conditions):
        assert any(line.startswith("|  " * level + words) for line in lines)


def test_a_picture_rounds_numbers_and_rules_keep_every_digit():
    tree = rf.fit_tree(rf.regression([[0.1], [0.2]], [1 / 3, 2]))
    assert "x0 <= 0.15000000000000002 or missing: 0.3333333333333333" in rf.to_text(tree)
    assert '"x0 <= 0.15"' in rf.to_dot(tree)
    assert '"0.33333 (1 sample)"' in rf.to_dot(tree)


def test_a_picture_keeps_close_thresholds_apart():
    rows = [[1.000001], [1.000003], [1.000005], [1700000000], [1700000001]]
    picture = rf.to_dot(rf.fit_tree(rf.classification(rows, "abccd")))
    for threshold in "1.000002", "1.000004", "1700000000.5":
        assert f'"x0 <= {threshold}"' in picture


@pytest.mark.parametrize(("labels", "empty"), [("aba", "no"), ("abb", "yes")])
def test_a_picture_shows_the_way_of_missing_values_by_its_arrows(labels, empty):
    picture = rf.to_dot(rf.fit_tree(rf.classification([[1], [2], [None]], labels)))
    assert "or missing" not in picture
    assert (picture.count("arrowhead=empty"), f'"{empty}", arrowhead' in picture) == (1, True)


def test_an_id3_fork_is_one_level():
    rows = [["a", "u"], ["a", "v"], ["b", "u"], ["c", "u"], ["c", "u"], ["b", "v"]]
    tree = rf.fit_id3(rf.classification(rows, "pqrssr"))
    top = rf.to_text(tree, max_depth=1).splitlines()
    assert [line.partition(":")[0] for line in top] == [
        "x0 = 'a'",
        "x0 = 'b'",
        "x0 = 'c'",
        "any other x0",
    ]
    assert rf.to_dot(tree).count("  0 -> ") == 4
    assert rf.decision_path(tree, ["c", "v"]) == ["x0 = 'c'", "'s' (2 samples)"]
    assert rf.decision_path(tree, ["z", "v"])[0] == "any other x0"
