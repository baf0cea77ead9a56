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
