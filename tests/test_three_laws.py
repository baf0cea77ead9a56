"""Three laws that every decision tree obeys, as Hypothesis properties.

Each law stands beside the strategy that makes its inputs. `purerf.check.conform` holds other
libraries to the same three, and to many more.
"""

from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf import Branch, Leaf
from purerf.spec.predict import leaf_for
from purerf.spec.questions import AtMost
from purerf.spec.tree import preorder


@st.composite
def tables(draw):
    """Rows of small integers, and a label for each. Small integers tie often, and ties are
    where tree code goes wrong."""
    feature_count = draw(st.integers(1, 3))
    row = st.tuples(*[st.integers(-5, 5)] * feature_count)
    rows = draw(st.lists(row, min_size=1, max_size=20))
    labels = [draw(st.sampled_from("abc")) for _ in rows]
    return rows, labels


def grow(rows, labels, **parameters):
    return rf.fit_tree(rf.classification(rows, labels), **parameters).root


# 1. A tree of n nodes has n - 1 edges.

any_tree = st.recursive(
    st.builds(Leaf, value=st.tuples(st.floats(0, 1)), count=st.just(1), cover=st.floats(0, 1)),
    lambda subtrees: st.builds(
        Branch, st.builds(AtMost, st.integers(0, 2), st.integers(), st.booleans()), *[subtrees] * 2
    ),
)
grown_tree = tables().map(lambda table: grow(*table))


def edge_count(tree):
    match tree:
        case Leaf():
            return 0
        case Branch(_, left, right):
            return 2 + edge_count(left) + edge_count(right)


@given(any_tree | grown_tree)
def test_a_tree_of_n_nodes_has_n_minus_one_edges(tree):
    nodes = preorder(tree)
    assert edge_count(tree) == len(nodes) - 1


# 2. Only the order of a feature's values matters.

increasing_function = st.sampled_from(
    [lambda x: 3 * x + 7, lambda x: x**3, lambda x: 10.0**x, lambda x: -1 / (x + 6)]
)
one_for_each_feature = st.tuples(increasing_function, increasing_function, increasing_function)


def transformed(row, functions):
    return tuple(function(value) for function, value in zip(functions, row))


def shape(tree):
    """The tree without its thresholds."""
    match tree:
        case Leaf():
            return tree
        case Branch(question, left, right):
            return question.feature, shape(left), shape(right)


@given(tables(), one_for_each_feature)
def test_a_monotone_transform_moves_only_the_thresholds(table, functions):
    rows, labels = table
    before = grow(rows, labels)
    after = grow([transformed(row, functions) for row in rows], labels)

    assert shape(before) == shape(after)
    for row in rows:
        assert leaf_for(before, row) == leaf_for(after, transformed(row, functions))


# 3. XOR takes exactly two levels.

two_values = st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True)


@st.composite
def xor_tables(draw):
    """The corners of any rectangle, each one or more times. Opposite corners have one label."""
    xs, ys = draw(two_values), draw(two_values)
    rows, labels = [], []
    for i, j in (0, 0), (0, 1), (1, 0), (1, 1):
        copies = draw(st.integers(1, 4))
        rows += [(xs[i], ys[j])] * copies
        labels += [i ^ j] * copies
    return rows, labels


@given(xor_tables())
def test_xor_is_solved_at_depth_two_and_not_at_depth_one(table):
    """The first split may gain nothing, so a tree that stops at zero gain breaks this law."""
    rows, labels = table
    data = rf.classification(rows, labels)

    assert rf.predict(rf.fit_tree(data, max_depth=1), rows) != labels
    assert rf.predict(rf.fit_tree(data, max_depth=2), rows) == labels
