"""Every bound is needed: made slightly too tight, it changes a tree that is otherwise right."""

from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import pytest
from attrs import evolve

import purerf as rf
from purerf.fast.growing import criteria, logarithms, loop, optimal
from purerf.fast.growing.kernels import refinements, score_bounds, screen, several_targets, sweeps
from purerf.fast.growing.search import prepared_data
from purerf.spec.advanced_trees.monotone import UNBOUNDED
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.complete_models.search import solve
from tests.fast.problems import CRITERIA, as_if_large, plain_problem, solve_fast

TRIES = 1500


def mirrored(kind, weighted=True, labels="abc", criterion=None, **limits):
    """Tables that mirror themselves, so that splits tie in pairs, until one number is nudged."""

    def problem(random):
        size, is_labelled = random.randint(2, 8), CRITERIA[kind].task == "classification"
        targets = random.choices(labels if is_labelled else [0.1, 0.2, 0.7], k=size)
        weights = random.choices([0.1, 0.3, 0.7, 1.1] if weighted else [1], k=size)
        targets, weights = targets + targets[::-1], weights + weights[::-1]
        if weighted or not is_labelled:
            nudged = weights if weighted else targets
            nudged[random.randrange(2 * size)] *= 1 + random.choice([0, 2**-52, -(2**-52)])
        build = rf.classification if is_labelled else rf.regression
        data = build([[row, -row] for row in range(2 * size)], targets, weights=weights)
        pairs = [(target - 0.3, 0.7) for target in targets] if kind == "second order" else None
        return plain_problem(data, criterion or CRITERIA[kind], pairs, max_depth=2, **limits)

    return problem


def with_a_second_target(problem_from):
    def problem(random):
        data = problem_from(random).data
        half = random.choices([0.3, 1.1], k=len(data.rows) // 2)
        pairs = list(zip(data.targets, half + half[::-1]))
        data = rf.regression(data.rows, pairs, weights=data.weights)
        return plain_problem(data, CRITERIA["squared error"], max_depth=2)

    return problem


def widely_weighted(kind):
    """Mirrored tables in which most rows hardly count."""

    def problem(random):
        one = mirrored(kind)(random)
        half = [2.0 ** -random.choice([0, 0, 60, 120]) for _ in one.bag[::2]]
        weights = tuple(a * b for a, b in zip(one.data.weights, half + half[::-1]))
        return evolve(one, data=evolve(one.data, weights=weights))

    return problem


def twin_leaves(random):
    """Two nodes wait with gains that are rounded to one float, and the later one's is higher."""
    step = random.choice([1, 3, 5]) * 2**60
    data = rf.regression([[row] for row in range(4)], [0, step, 64 * step, 65 * step])
    targets = [0, step, 64 * step, 65 * step + 1]
    return plain_problem(data, CRITERIA["squared error"], targets, max_leaf_nodes=3)


def shuffled(kind, labels="abcd", **limits):
    """Tables of equal weights, in which different splits often tie by chance."""

    def problem(random):
        size, is_labelled = random.randint(4, 16), CRITERIA[kind].task == "classification"
        rows = [random.choices(range(9), k=2) for _ in range(size)]
        targets = random.choices(labels if is_labelled else [0.1, 0.2, 0.7], k=size)
        data = (rf.classification if is_labelled else rf.regression)(rows, targets)
        return plain_problem(data, CRITERIA[kind], **limits)

    return problem


def straight_runs(**penalties):
    """Tables on which the bound for a range is reached: gradients of 1 and -1 that add up to 0,
    and a penalty so large that the sides' sizes hardly matter."""

    def problem(random):
        pairs = [(1.0, 1.0), (-1.0, 1.0)] * random.randint(3, 10)
        data = rf.regression([[random.random() for _ in "abc"] for _ in pairs], [0] * len(pairs))
        return plain_problem(data, SecondOrder(reg_lambda=1e4, **penalties), pairs, max_depth=1)

    return problem


def lowered(scorer):
    """A bound on a range of thresholds that is a thousandth too low."""
    bound = scorer.bound
    return patch.object(scorer, "bound", lambda *arguments: 0.999 * bound(*arguments))


CLIPPED = SecondOrder(reg_alpha=0.01, max_delta_step=0.4)
NO_SLACK, NO_LOG_MARGIN = (
    patch.object(sweeps, "SLACK", 0.0),
    patch.object(logarithms, "LOG_MARGIN", 0.0),
)

# For each bound: how to spoil it, tables that need it, and whether only large nodes use it.
BOUNDS = {
    "sweep of amounts": (NO_SLACK, mirrored("squared error"), False),
    "sweep of equal weights": (NO_SLACK, mirrored("squared error", weighted=False), True),
    "sweep of several targets": (
        patch.object(several_targets, "SLACK", 0.0),
        with_a_second_target(mirrored("squared error")),
        False,
    ),
    "sweep of Gini": (NO_SLACK, mirrored("gini"), False),
    "sweep of entropy": (NO_SLACK, mirrored("entropy"), False),
    "filter of entropy": (NO_LOG_MARGIN, mirrored("entropy"), False),
    "filter of Poisson": (NO_LOG_MARGIN, mirrored("poisson"), False),
    "filter of entropy, wide weights": (NO_LOG_MARGIN, widely_weighted("entropy"), False),
    "filter of Poisson, wide weights": (NO_LOG_MARGIN, widely_weighted("poisson"), False),
    "filter of Gini": (patch.object(criteria, "SQUARES_MARGIN", 0.0), shuffled("gini"), False),
    "screen": (patch.object(screen, "MARGIN", -1e-12), shuffled("gini", labels="ab"), True),
    "ends of runs": (patch.object(screen, "MARGIN", 0.0), shuffled("gini", labels="ab"), True),
    "skip in the sweep of Gini": (patch.object(sweeps, "CATCH_UP", 1.0), mirrored("gini"), False),
    "order of opening": (patch.object(loop, "isclose", lambda *_, **__: False), twin_leaves, False),
    "order of means": (
        patch.object(refinements, "DOUBT", 0),
        shuffled("squared error", monotonic_cst=(1, -1)),
        False,
    ),
    "second-order score": (
        patch.object(score_bounds, "MARGIN", 0.0),
        mirrored("second order"),
        False,
    ),
    "clipped score": (
        patch.object(score_bounds, "MARGIN", 0.0),
        mirrored("second order", criterion=CLIPPED),
        True,
    ),
    "second-order range": (lowered(score_bounds.Scorer), straight_runs(), False),
    "clipped range": (lowered(score_bounds.ClippedScorer), straight_runs(reg_alpha=0.5), True),
}


@pytest.mark.parametrize("name", BOUNDS)
def test_a_bound_that_is_slightly_too_tight_changes_a_tree(name):
    spoiled, problem_from, needs_large_nodes = BOUNDS[name]
    random = Random(0)
    with as_if_large() if needs_large_nodes else nullcontext():
        for _ in range(TRIES):
            problem = problem_from(random)
            with spoiled:
                wrong = solve_fast(problem)
            if wrong != (right := solve_fast(problem)):
                assert right == solve(problem)
                return
    pytest.fail(f"no tree of {TRIES} changed")


@pytest.mark.parametrize("name", BOUNDS)
def test_near_ties_are_decided_as_the_definition_does(name):
    _, problem_from, needs_large_nodes = BOUNDS[name]
    random = Random(0)
    with as_if_large() if needs_large_nodes else nullcontext():
        for _ in range(12):
            problem = problem_from(random)
            assert solve_fast(problem) == solve(problem)


def test_an_optimal_tree_that_skips_further_is_another_tree():
    random = Random(0)
    for _ in range(TRIES):
        data = shuffled("gini", labels="ab")(random).data
        with patch.object(optimal, "CATCH_UP", 2):
            wrong = rf.fit_optimal_tree(data, 1)
        if wrong != (right := rf.fit_optimal_tree(data, 1)):
            assert right == rf.fit_optimal_tree(data, 1, search=rf.literal_search)
            return
    pytest.fail(f"no tree of {TRIES} changed")


@pytest.mark.parametrize(("slope", "is_enclosed"), [(refinements.LOG_SLOPE, True), (0, False)])
def test_a_refined_gain_allows_for_the_slope_of_the_logarithm(slope, is_enclosed):
    """The left side has nearly no amount, and its excess is off by the two paddings it may be."""
    problem = plain_problem(rf.regression([[0], [1]], [0, 1]), CRITERIA["poisson"])
    prepared, padding = prepared_data(problem.data).search(problem).problem, 1e-14

    def gains(error, padding):
        refine = refinements.refinement_for(prepared, UNBOUNDED, 2.0, 0.5, padding)
        return refine(0, 1.0, 1e-12 - 0.5 + error, 0.0)

    with patch.object(refinements, "LOG_SLOPE", slope):
        (_, exact), (least, most) = gains(0, 0), gains(2 * padding, padding)
    assert (least <= exact <= most) == is_enclosed
