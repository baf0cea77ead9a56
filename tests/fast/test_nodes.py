"""The search of one node, and weakest-link pruning, give the definition's numbers."""

from math import isclose, nextafter

import pytest
from attrs import evolve
from hypothesis import given, settings

from purerf.fast import node_search, pruner, pruning_steps
from purerf.spec import choose, grow
from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.advanced_trees.prune import pruned
from purerf.spec.boosting.second_order import sums_of
from purerf.spec.complete_models.search import with_extensions
from purerf.spec.data import weight_of
from purerf.spec.questions import AtMost, IsMissing
from purerf.spec.tree import leaves
from tests.fast.problems import CRITERIA, as_if_large, randoms, small_problem
from tests.fast.test_search import TargetRange


def problem_of(random, kind):
    if kind == "no kernel":
        return evolve(problem_of(random, "squared error"), criterion=TargetRange())
    problem = small_problem(random, kind, most_rows=10)
    if kind == "second order":  # Without a penalty, some nodes would have no impurity.
        problem = evolve(problem, criterion=evolve(problem.criterion, reg_lambda=0.5))
    return evolve(problem, key=None, limits=evolve(problem.limits, max_features=None))


def assert_same_candidates(search, node, defined, feature):
    problem, weight = search.problem, weight_of(defined.samples)
    # A float gain errs in proportion to the terms that it is a sum of.
    scale = float(weight) * (max(problem.targets) if isinstance(problem.criterion, Poisson) else 1)
    splits = choose.candidates(with_extensions(problem), defined, feature)
    legal = [split for split in splits if choose.is_legal(problem, defined, split)]
    found = list(zip(search.candidates(node, feature), search.exact_candidates(node, feature)))
    assert len(found) == len(legal)
    for (rounded, exact), split in zip(found, legal):
        gain, question = weight * choose.gain_of(defined, split), split.question
        assert rounded[:3] == exact[:3]
        assert exact.gain == gain
        assert isclose(rounded.gain, float(gain), rel_tol=1e-9, abs_tol=1e-13 * scale)
        assert search.count(rounded.left) == len(split.left)
        assert (exact.above is None) == isinstance(question, IsMissing)
        if isinstance(question, AtMost):
            assert exact.below <= question.threshold < exact.above
            assert exact.missing_left in (None, question.missing_left)


@pytest.mark.parametrize("kind", [*CRITERIA, "no kernel"])
@settings(max_examples=20)
@given(random=randoms)
def test_a_path_of_nodes(kind, random):
    problem = problem_of(random, kind)
    with as_if_large(random):
        search = node_search(problem.data)(problem)
        node, defined = search.root, grow.root_of(with_extensions(problem))
        while True:
            samples, weight = defined.samples, weight_of(defined.samples)
            assert (search.count(node), search.weight(node)) == (len(samples), weight)
            assert search.leaf(node) == grow.leaf_at(problem, defined)
            criterion = defined.criterion
            assert search.impurity(node) == weight * criterion.impurity(samples)
            if kind == "second order":
                assert search.derivatives(node) == sums_of(samples)
            for feature in problem.features:
                values = {sample.row[feature] for sample in samples}
                assert search.varies(node, feature) == (len(values) > 1)
                if problem.data.schema.features[feature].kind == "numeric":
                    assert_same_candidates(search, node, defined, feature)
            assert search.is_pure(node) == (len({sample.target for sample in samples}) == 1)
            best = search.best(node, problem.features)
            split = choose.best_split(with_extensions(problem), defined, problem.features)
            assert (best and best.question) == (split and split.question)
            if split is None:
                break
            assert search.gain(best) == weight * choose.gain_of(defined, split)
            side = random.randrange(2)
            node = search.divide(node, split.question)[1 + side]
            defined = grow.divide(split.question, defined)[side]


@pytest.mark.parametrize("kind", ["gini", "entropy", "squared error", "absolute error"])
@settings(max_examples=15)
@given(random=randoms)
def test_each_step_of_the_pruning_path_begins_at_its_alpha(kind, random):
    problem = problem_of(random, kind)
    search, problem = node_search(problem.data)(problem), with_extensions(problem)
    tree = grow.grow(problem)
    steps, prune = pruning_steps(search, tree), pruner(search, tree)
    assert (steps[0].alpha, steps[-1].leaves) == (0, 1)
    for step in steps:
        assert prune(step.alpha) == pruned(problem, tree, step.alpha)
        assert len(leaves(prune(step.alpha))) == step.leaves
        if step.alpha:
            assert len(leaves(pruned(problem, tree, nextafter(step.alpha, 0)))) > step.leaves
