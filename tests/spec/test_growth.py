"""The laws of growth: recursion, best-first order, weights, sizes and monotone constraints."""

from itertools import pairwise, product
from math import ceil, inf

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.complete_models.model import output_of
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.forest import grow_forest
from purerf.spec.grow import grow, grow_recursively, root_of
from purerf.spec.tree import leaves, preorder
from tests import strategies as some

SEARCHES = pytest.mark.parametrize("search", [rf.fast_search, rf.literal_search])
LINE = [[0], [1], [2], [3]]


@given(some.cases())
def test_the_recursive_growth_is_the_stack_safe_one(case):
    data, parameters = case
    problem = tree_problem(rf.fit_tree(data, **parameters).training, data)
    assert grow_recursively(problem, root_of(problem)) == grow(problem)


@given(some.forest_cases())
def test_a_fitted_forest_is_the_defined_one(case):
    data, parameters = case
    forest = rf.fit_forest(data, **parameters)
    problem, size = tree_problem(forest.training, data), forest.training.max_samples
    assert tuple(grow_forest(problem, len(forest.trees), size)) == forest.trees


@SEARCHES
@settings(max_examples=50)
@given(case=some.cases())
def test_best_first_growth_with_room_for_every_leaf_is_depth_first_growth(search, case):
    data, parameters = case
    best_first = rf.fit_tree(data, **parameters, max_leaf_nodes=len(data.rows), search=search)
    assert best_first.root == rf.fit_tree(data, **parameters).root


def is_top_of(small, large):
    if isinstance(small, rf.Leaf):
        return True
    sides = zip([small.left, small.right], [large.left, large.right])
    return small.question == large.question and all(is_top_of(*pair) for pair in sides)


@given(some.cases(), st.integers(1, 5))
def test_one_more_leaf_opens_one_more_branch_of_the_same_tree(case, limit):
    data, parameters = case
    limits = limit, limit + 1, None
    trees = [rf.fit_tree(data, **parameters, max_leaf_nodes=one).root for one in limits]
    assert len(leaves(trees[0])) == min(limit, len(leaves(trees[2])))
    assert all(is_top_of(*pair) for pair in pairwise(trees))


@SEARCHES
def test_of_equal_leaves_the_leftmost_is_opened_even_if_it_is_deeper(search):
    data = rf.regression([[x] for x in range(6)], [0, 1, 10, 11, 100, 101])
    tree = rf.fit_tree(data, max_leaf_nodes=4, search=search)
    assert rf.predict(tree, data.rows) == [0, 1, 10.5, 10.5, 100.5, 100.5]


FITS = [
    lambda data, **more: rf.fit_tree(data, **more),
    lambda data, **more: rf.fit_forest(data, rf.Key(0), n_estimators=2, **more),
    lambda data, **more: rf.fit_adaboost(data, n_estimators=2, **more),
    lambda data, **more: rf.fit_gradient_boosting(data, n_estimators=2, **more),
    lambda data, **more: rf.fit_newton_boosting(data, n_estimators=2, max_bins=3, **more),
]


@given(
    some.datasets(["classification"], weights=some.MILD_WEIGHTS), st.sampled_from(FITS), st.data()
)
def test_class_weights_are_row_weights(data, fit, draws):
    factors = {label: draws.draw(st.sampled_from([0.1, 1, 2, 7])) for label in data.schema.labels}
    weights = [weight * factors.get(y, 0) for weight, y in zip(data.weights, data.targets)]
    assert fit(data, class_weight=factors).trees == fit(evolve(data, weights=tuple(weights))).trees


@given(some.datasets(["classification"], weights=some.MILD_WEIGHTS))
def test_balanced_classes_are_equally_likely(data):
    root, count = rf.fit_tree(data, max_depth=0, class_weight="balanced").root, data.schema.labels
    assert root.value == pytest.approx([1 / len(count)] * len(count))


@given(some.datasets(), st.sampled_from([0.1, 0.25, 1 / 3, 0.5]))
def test_a_size_limit_as_a_fraction_is_a_count_rounded_up(data, fraction):
    count = ceil(fraction * sum(map(bool, data.weights)))
    assert rf.fit_tree(data, min_samples_leaf=fraction) == rf.fit_tree(data, min_samples_leaf=count)
    by_count = rf.fit_tree(data, min_samples_split=max(2, count))
    assert rf.fit_tree(data, min_samples_split=fraction) == by_count


@SEARCHES
def test_a_leaf_may_hold_exactly_the_least_fraction_of_the_weight(search):
    data = rf.regression(LINE[:3], [9, 0, 1], weights=[1, 9, 10])  # The float 0.05 exceeds 1/20.
    covers = [
        [leaf.cover for leaf in leaves(tree.root)]
        for least in (0.05, 0.051)
        for tree in [rf.fit_tree(data, min_weight_fraction_leaf=least, search=search)]
    ]
    assert covers == [[0.05, 0.45, 0.5], [0.5, 0.5]]


@SEARCHES
def test_no_poisson_leaf_predicts_zero(search):
    tree = rf.fit_tree(rf.regression(LINE, [0, 0, 2, 6]), criterion="poisson", search=search)
    assert rf.predict(tree, LINE) == [2 / 3, 2 / 3, 2 / 3, 6]


CONSTRAINED = {
    "tree": rf.fit_tree,
    "extra-trees": lambda data, **more: rf.fit_extra_trees(data, rf.Key(0), n_estimators=3, **more),
    "pruned": lambda data, **more: rf.fit_tree(data, ccp_alpha=0.02, max_leaf_nodes=5, **more),
    "gradient": lambda data, **more: rf.fit_gradient_boosting(data, n_estimators=3, **more),
    "newton": lambda data, **more: rf.fit_newton_boosting(
        data, n_estimators=3, min_child_weight=0, learning_rate=1, **more
    ),
}
ROBUST = {"gradient": "loss", "newton": "loss"}
small_grid = some.datasets(
    values=[st.integers(0, 3)],
    labels=[st.booleans()],
    targets=[st.integers(0, 9)],
    weights=some.MILD_WEIGHTS,
    sizes=(6, 20),
    feature_counts=(2, 2),
)


@pytest.mark.parametrize("name", CONSTRAINED)
@settings(max_examples=60)
@given(small_grid, st.sampled_from([1, -1]), st.sampled_from([1, 0, -1]), st.booleans())
def test_a_constrained_model_is_monotone_on_all_inputs(name, data, first, second, is_robust):
    robust = {ROBUST.get(name, "criterion"): "absolute_error"}
    more = robust if is_robust and data.task == "regression" else {}
    model = CONSTRAINED[name](data, monotonic_cst=[first, second], **more)
    # One value from each interval between the thresholds stands for all inputs.
    nodes = [node for tree in model.trees for node in preorder(tree)]
    values = sorted({getattr(node, "threshold", inf) for node in nodes} | {inf})
    for (low, high), other in product(pairwise(values), [*values, None]):
        rise = output_of(model, (high, other))[-1] - output_of(model, (low, other))[-1]
        assert first * rise >= 0
        rise = output_of(model, (other, high))[-1] - output_of(model, (other, low))[-1]
        assert second * rise >= 0
