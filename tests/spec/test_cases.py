"""Awkward inputs, each of a kind that has broken a published tree library."""

import copy
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf, isfinite, nan
from multiprocessing import get_context

import pytest

import purerf as rf
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.forest import out_of_bag_rows
from purerf.spec.questions import AtMost, IsMissing, OneOf
from purerf.spec.tree import depth, leaves


@pytest.fixture(params=[rf.fast_search, rf.literal_search])
def fit(request):
    return partial(rf.fit_tree, search=request.param)


def rows(values):
    return [[value] for value in values]


def test_deep_tree():
    x, y = rows(range(3000)), [value % 2 for value in range(3000)]
    data = rf.classification(x, y)
    tree = rf.fit_tree(data)
    assert depth(tree.root) == 2999
    assert rf.predict(tree, x) == y
    for other in copy.deepcopy(tree), pickle.loads(pickle.dumps(tree)), rf.loads(rf.dumps(tree)):
        assert (other, hash(other)) == (tree, hash(tree))
    assert repr(tree.root).count("Leaf") == 3000
    assert rf.to_text(tree).count("\n") + 1 == rf.to_dot(tree).count("->") == 5998
    assert rf.impurity_importance(tree) == {"x0": 1.0}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        forest = rf.fit_forest(data, rf.Key(0), n_estimators=1, bootstrap=False, executor=pool)
    assert forest.trees == (tree.root,)


def test_deep_trees_that_differ_only_at_the_bottom():
    one, other = rf.Leaf((0.0,), 1, 1.0), rf.Leaf((1.0,), 1, 1.0)
    side = one
    for _ in range(3000):
        one, other = rf.Branch(IsMissing(0), side, one), rf.Branch(IsMissing(0), side, other)
    assert one != other


@pytest.mark.parametrize(
    "x",
    [
        [1.0000000000000002, 1.0000000000000004],
        [1e308, 1.7e308],
        [-1.7e308, 1.7e308],
        [1e-9, 3e-9],
        [20240103, 20240104],
        [2**53, 2**53 + 1],
        [2**53 + 1, 2**53 + 2],
        [2**60, 2**60 + 1],
        [2.0**53, 2**53 + 1],
        [5e-324, 1e-323],
        [0, inf],
    ],
    ids=str,
)
def test_two_values_are_told_apart(fit, x):
    tree = fit(rf.classification(rows(x), [0, 1]))
    assert isfinite(tree.root.question.threshold)
    assert rf.predict(tree, rows(x)) == rf.predict(rf.loads(rf.dumps(tree)), rows(x)) == [0, 1]
    printed = rf.to_text(tree).split()[2]
    assert x[0] <= (int(printed) if printed.isdigit() else float(printed)) < x[1]


def test_infinities_are_values_and_zeros_are_equal(fit):
    tree = rf.loads(rf.dumps(fit(rf.classification(rows([-inf, inf]), [0, 1]))))
    assert rf.predict(tree, rows([-inf, inf])) == [0, 1]
    assert isinstance(fit(rf.classification(rows([-0.0, 0.0]), [0, 1])).root, rf.Leaf)


@pytest.mark.parametrize("y", [[1e-9, 1e-9, 3e-9, 3e-9], [1e9, 1e9, 1e9 + 1, 1e9 + 1]])
def test_small_or_offset_targets(fit, y):
    tree = fit(rf.regression(rows(range(4)), y))
    assert (tree.root.question.threshold, depth(tree.root)) == (1.5, 1)
    assert rf.predict(tree, rows(range(4))) == y


def test_pure_node(fit):
    data = rf.regression(rows(range(3)), [3.3] * 3)
    assert fit(data).root == rf.Leaf((3.3,), 3, 1.0)
    assert rf.predict(rf.fit_forest(data, rf.Key(0), n_estimators=3), [[0]]) == [3.3]


def test_only_missingness_matters(fit):
    x = rows([1, 2, nan, nan])
    tree = fit(rf.classification(x, [0, 0, 1, 1]))
    assert rf.predict(tree, [*x, [100], [inf]]) == [0, 0, 1, 1, 0, 0]
    assert rf.to_text(tree).startswith("x0 is missing")


def test_missing_values_and_importance(fit):
    x = rows([1, 2, 3, nan])
    tree = fit(rf.regression(x, [0, 10, 10, 2]), max_depth=1)
    assert tree.root.question == AtMost(0, 1.5, missing_left=True)
    assert rf.predict(tree, x) == [1, 10, 10, 1]
    assert rf.impurity_importance(tree, normalize=False) == {"x0": 20.25}


def test_unseen_category(fit):
    tree = fit(rf.classification(rows("abc"), [0, 1, 0]))
    assert rf.predict(tree, rows("z")) == [0]
    assert rf.predict(tree, rows("zbzc")) == [0, 1, 0, 0]


@pytest.mark.parametrize("classes", [2, 3])
def test_many_categories(fit, classes):
    x, y = rows(f"word{index}" for index in range(60)), [index % classes for index in range(60)]
    tree = fit(rf.classification(x, y))
    assert (rf.predict(tree, x), len(leaves(tree.root))) == (y, classes)


def test_class_absent_from_a_bag():
    x = rows(range(5))
    data = rf.classification(x, "abbcc")
    forest = rf.fit_forest(data, rf.Key(0))
    problem = tree_problem(forest.training, data)
    assert any(0 in out_of_bag_rows(problem, index, 5) for index in range(100))
    for shares in rf.predict_proba(forest, x):
        assert (len(shares), sum(shares)) == (3, pytest.approx(1, abs=1e-15))
    assert rf.predict(forest, x) == list("abbcc")


def test_never_out_of_bag():
    data = rf.regression(rows(range(6)), [7] * 6)
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=1)
    estimate, unseen = (
        rf.out_of_bag(forest, data),
        out_of_bag_rows(tree_problem(forest.training, data), 0, 6),
    )
    assert (estimate.score, estimate.covered) == (0, len(unseen))
    assert estimate.predictions == tuple(7 if row in unseen else None for row in range(6))


def test_no_split_anywhere(fit):
    tree = fit(rf.classification(rows([5] * 4), [0, 1, 0, 1]))
    assert tree.root == rf.Leaf((0.5, 0.5), 4, 1.0)
    assert rf.impurity_importance(tree) == {"x0": 0}


@pytest.mark.parametrize("y", ["ab", "ba"])
def test_tied_vote(fit, y):
    assert rf.predict(fit(rf.classification(rows([0, 0]), y)), [[0]]) == ["a"]


def test_tied_splits(fit):
    twins = rf.classification([[1, 1], [2, 2], [3, 3]], [0, 1, 0])
    assert fit(twins).root.question == AtMost(0, 1.5, missing_left=False)
    either_side = rf.classification(rows([1, 2, None, None]), [0, 1, 0, 1])
    assert fit(either_side).root.question == AtMost(0, 1.5, missing_left=True)
    or_missing = rf.classification(rows([1, 2, None]), [0, 1, 2])
    assert fit(or_missing).root.question == AtMost(0, 1.5, missing_left=True)
    assert fit(rf.classification(rows("abc"), "xyz")).root.question == OneOf(0, {"a"}, False)


def test_zero_weights(fit):
    tree = fit(rf.regression(rows([0, 1, 10]), [5, 99, 7], weights=[1, 0, 1]))
    assert tree.root.question.threshold == 5


@pytest.mark.parametrize(("weights", "cause"), [([1, -1], "row 1"), ([0, 0], "every weight")])
def test_bad_weights(weights, cause):
    with pytest.raises(rf.DataError, match=cause):
        rf.regression(rows([0, 1]), [5, 7], weights=weights)


@pytest.mark.parametrize("y", [["a", nan, "b"], ["a", None, "b"], ["1", 1, "b"], [1, "1", 2]])
def test_bad_labels(y):
    with pytest.raises(rf.DataError, match=r"^row 1"):
        rf.classification(rows(range(3)), y)


def test_one_and_its_spelling_never_merge():
    with pytest.raises(rf.DataError, match=r"row 0, label: 1 does not go with '1' in row 1"):
        rf.classification(rows(range(3)), [1, "1", "b"])
