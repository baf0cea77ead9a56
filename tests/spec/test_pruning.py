"""Pruning, against the list of all subtrees."""

from fractions import Fraction
from itertools import pairwise, product
from math import nextafter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.check.conformance import brute_force as brute
from purerf.spec.tree import leaves
from tests import strategies as some
from tests import walking

cases = some.cases(some.datasets(targets=some.TARGETS[:5], sizes=(1, 9)), limits=["max_depth"])


def prunings(tree, cases):
    """Each subtree that keeps the root, as the groups of cases in its leaves."""
    yield [cases]
    if isinstance(tree, rf.Branch):
        left, right = walking.sides(tree.question, cases)
        for one, other in product(prunings(tree.left, left), prunings(tree.right, right)):
            yield one + other


@given(cases, st.data())
def test_the_pruned_tree_is_the_smallest_of_least_cost(case, draws):
    data, parameters = case
    parameters["criterion"] = parameters["criterion"].replace("entropy", "gini")
    turning_points = [step.alpha for step in rf.pruning_path(data, **parameters)]
    alpha = draws.draw(st.sampled_from(turning_points) | st.floats(0, 1))
    every = brute.examples_of(data)

    def cost(groups):
        impurity = sum(brute.loss(parameters["criterion"], group) for group in groups)
        return impurity / brute.weight(every) + Fraction(alpha) * len(groups), len(groups)

    best = min(prunings(rf.fit_tree(data, **parameters).root, every), key=cost)
    pruned = rf.fit_tree(data, **parameters, ccp_alpha=alpha).root
    found = [cases for node, _, cases in walking.visit(pruned, every) if isinstance(node, rf.Leaf)]
    assert found == best


@given(cases)
def test_each_step_of_the_path_begins_exactly_at_its_alpha(case):
    data, parameters = case
    path = rf.pruning_path(data, **parameters)

    def size(alpha):
        return len(leaves(rf.fit_tree(data, **parameters, ccp_alpha=alpha).root))

    assert (path[0].alpha, path[0].leaves, path[-1].leaves) == (0, size(0), 1)
    for before, step in pairwise(path):
        assert (size(nextafter(step.alpha, 0)), size(step.alpha)) == (before.leaves, step.leaves)
        rise = step.alpha * (before.leaves - step.leaves)
        assert step.impurity - before.impurity == pytest.approx(rise, abs=1e-12)


def test_a_deep_tree_is_pruned():
    data = rf.classification([[x] for x in range(1500)], [x % 2 for x in range(1500)])
    assert rf.pruning_path(data)[0].leaves == 1500


def test_cross_validation_prefers_the_simplest_tree_within_one_standard_error():
    data = rf.noisy_diagonal(rf.Key(0), 400, noise=0.2)
    choice = rf.choose_ccp_alpha(data, rf.Key(1))
    best = choice.candidates[choice.best_alpha]
    assert best.mean == max(spread.mean for spread in choice.candidates.values())
    near = [
        a for a, s in choice.candidates.items() if s.mean >= best.mean - best.deviation / 5**0.5
    ]
    assert choice.alpha == max(near)
    fits = {"pruned": lambda data, key: rf.fit_tree(data, ccp_alpha=choice.alpha)}
    assert (
        rf.cross_validate(fits, data, rf.Key(1)).scores["pruned"] == choice.candidates[choice.alpha]
    )


def test_a_long_path_is_thinned_and_keeps_its_ends():
    data = rf.regression([[x] for x in range(300)], [x**1.5 for x in range(300)])
    alphas, path = list(rf.choose_ccp_alpha(data, rf.Key(0)).candidates), rf.pruning_path(data)
    assert len(path) > 50 >= len(alphas) > 30
    assert (alphas[0], alphas[-1]) == (0, path[-1].alpha)
