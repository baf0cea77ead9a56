"""Training problems for every criterion and limit, and ways to steer them to a kernel."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from attrs import evolve
from hypothesis import strategies as st

import purerf as rf
from purerf.fast import fast_search
from purerf.fast.growing import byte_columns, dispatch, float_columns, problem, solving
from purerf.fast.growing.kernels import (
    exact,
    medians,
    orderings,
    score_bounds,
    screen,
    thresholds,
    two_classes,
)
from purerf.fast.growing.plain import best_splits, random_splits
from purerf.fast.growing.search import prepared_data
from purerf.spec.advanced_trees.other_criteria import AbsoluteError, Poisson
from purerf.spec.advanced_trees.parameters import Limits, TrainingProblem
from purerf.spec.boosting.bins import bins_of
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.complete_models.search import solve
from purerf.spec.data import usable_rows
from purerf.spec.impurity import Entropy, Gini, SquaredError

# These tables have too many cells to draw one by one, so Hypothesis draws a generator for them.
randoms = st.randoms(use_true_random=True)

CRITERIA = {
    "gini": Gini(),
    "two classes": Gini(),
    "entropy": Entropy(),
    "squared error": SquaredError(),
    "absolute error": AbsoluteError(),
    "poisson": Poisson(),
    "second order": SecondOrder(),
}

# Each constant here only chooses between two ways to the same result.
SMALL_SIZES = [
    (dispatch, "TWO_CLASSES_FROM", 2),
    (two_classes, "SCREEN_FROM", 3),
    (byte_columns, "ROWS_IN_A_BIN", 1),
    (screen, "FEW_SAMPLES", 1),
    (orderings, "SHORTCUTS_FROM", 3),
    (thresholds, "EQUAL_WEIGHTS_FROM", 3),
    (best_splits, "TALLIES_FROM", -4),
    (random_splits, "LADDERS_FROM", 3),
    (float_columns, "RUNGS", 3),
    (score_bounds, "FEW_THRESHOLDS", 0),
    (medians, "STEPS_PER_ROW", 0),
]


@contextmanager
def as_if_large(random=None):
    """Small tables take the paths of large ones: all of those, or with `random`, most of them."""
    with ExitStack() as stack:
        for module, name, value in SMALL_SIZES:
            if random is None or random.random() < 0.7:
                stack.enter_context(patch.object(module, name, value))
        yield


def solve_fast(problem):
    return fast_search(problem.data)(problem)


def solve_in_general(problem):
    """By the general loop, even if the tree is plain."""
    return solving.solve(prepared_data(problem.data), problem)[0]


def assert_as_defined(problem):
    assert solve_fast(problem) == solve(problem)


def solve_without_floats(one):
    """Score every threshold exactly. This is tied to the definition on small tables."""

    def kernel(one, table, statistics):
        prepared = problem.PreparedProblem(one, table, statistics, merge_repeats=True)
        return prepared, lambda *node: exact.try_every_threshold(prepared, *node)

    with patch.object(dispatch, "_threshold_kernel", kernel):
        return solve_in_general(one)


def plain_problem(data, criterion, targets=None, **limits):
    features = range(len(data.schema.features))
    bag, targets = usable_rows(data), targets or data.targets
    return TrainingProblem(
        data=data,
        criterion=criterion,
        limits=Limits(**limits),
        bag=bag,
        features=features,
        targets=targets,
    )


def small_problem(random, kind, most_rows=16):
    """A table that is rich in ties, with any mixture of features, weights and limits."""
    choice, size = random.choice, random.randint(2, most_rows)
    cells = [
        lambda: random.randint(0, 3),
        lambda: random.randint(0, 9),
        random.random,
        lambda: choice("abcd"),
        lambda: choice([0, 0, 0, 0, 1.5, random.random(), float("inf"), -1e308]),
    ]
    columns = [
        [None if random.random() < gaps else cell() for _ in range(size)]
        for cell, gaps in [
            (choice(cells), choice([0, 0, 0, 0.25])) for _ in range(choice([1, 2, 3]))
        ]
    ]
    weight = choice([*[lambda: 1] * 3, lambda: 0.1, lambda: random.randint(0, 3), random.random])
    weights = [weight() or int(row == 0) for row in range(size)]
    if CRITERIA[kind].task == "classification":
        classes = 2 if kind == "two classes" else choice([2, 3, 5])
        labels = [random.randrange(classes) for _ in range(size)]
        data = rf.classification(list(zip(*columns)), labels, weights=weights)
    else:
        values = choice([range(4), [0.1, 0.2, 0.7], [1e9 + random.random() for _ in range(9)]])
        data = rf.regression(list(zip(*columns)), random.choices(values, k=size), weights=weights)
    one = plain_problem(data, CRITERIA[kind])
    if kind == "second order":
        gradients = choice([[-2.0, -1.0, 0.0, 1.0], [0.1, -0.2, 0.7], [1e-200, -1.0, 1e100]])
        hessians = choice([[1.0], [0.1, 0.3], [0.01, 0.25, 0.7], [0.0, 0.25], [1e-200, 0.5]])
        pairs = [
            (choice(gradients), choice(hessians) or (0.0 if row else 1.0)) for row in range(size)
        ]
        one = evolve(one, criterion=penalties(random), targets=pairs)
    return with_options(random, one)


def penalties(random):
    return SecondOrder(
        reg_lambda=random.choice([0.0, 1.0, 0.1]),
        reg_alpha=random.choice([0.0, 0.0, 0.3]),
        min_child_weight=random.choice([0.0, 0.0, 0.3, 1.0]),
        min_split_gain=random.choice([0.0, 0.0, 0.1]),
        max_delta_step=random.choice([None, None, None, 0.4]),
        allows_zero_gain=random.choice([True, False]),
        learning_rate=random.choice([1.0, 0.1]),
    )


def directions(random, data):
    features = data.schema.features
    return tuple(random.choice([0, 1, -1]) * (one.kind == "numeric") for one in features)


def with_options(random, one):
    """Draw the limits, the key, the bag, the features and the bins."""
    choice, data, count = random.choice, one.data, len(one.features)
    key = choice([None, rf.Key(random.getrandbits(64)), rf.Key(random.getrandbits(64))])
    is_constrained = len(data.schema.labels) in (0, 2) and random.random() < 0.3
    is_second_order = isinstance(one.criterion, SecondOrder)
    can_prune = not is_second_order or one.criterion.reg_lambda > 0  # A leaf's cost divides by it.
    limits = Limits(
        max_features=key and choice([None, random.randint(1, count)]),
        max_depth=choice([None, None, 3]),
        min_samples_split=choice([2, 2, 4]),
        min_samples_leaf=choice([1, 1, 1, 2, 3]),
        min_weight_fraction_leaf=choice([0.0, 0.0, 0.0, 0.1, 0.25]),
        min_impurity_decrease=choice([0.0, 0.0, 0.0, 0.01]),
        thresholds=choice(["midpoint", "midpoint", "lower"]),
        splitter=choice(["best", "best", "random"]) if key else "best",
        max_leaf_nodes=choice([None, None, None, 4]),
        monotonic_cst=directions(random, data) if is_constrained else (),
        ccp_alpha=choice([None, None, None, 0.01]) if can_prune else None,
    )
    has_bins = random.random() < (0.5 if is_second_order else 0.15)
    return evolve(
        one,
        limits=limits,
        key=key,
        bag=choice([one.bag, random.choices(one.bag, k=len(one.bag))]),
        features=choice([range(count), range(count), range(count - 1, count)]),
        bins=bins_of(data, choice([2, 4, 255]), "midpoint") if has_bins else None,
    )


def large_problem(random, kind, size, classes=2, gaps=0.0, weighted=False, **limits):
    """A table with a signal, noise, repeated values and a sparse column."""
    levels = [random.choice([3, 12, 150, 10**6]), 10**6, 10**6]
    rows = [[random.randrange(top) for top in levels] for _ in range(size)]
    noise = random.choice([0.1, 0.6])
    signal = [(a / levels[0] + b / levels[1]) / 2 for a, b, _ in rows]
    targets = [random.random() if random.random() < noise else value for value in signal]
    for row in rows:
        row[2] *= random.random() < 0.3
        row[:] = [None if random.random() < gaps else value for value in row]
    weights = [random.uniform(0.1, 2) for _ in rows] if weighted else None
    if CRITERIA[kind].task == "classification":
        data = rf.classification(rows, [int(y * classes) for y in targets], weights=weights)
    else:
        data = rf.regression(
            rows, [int(8 * y) for y in targets] if kind == "poisson" else targets, weights=weights
        )
    pairs = [(y - 0.5, random.uniform(0.01, 0.25)) for y in targets]
    return plain_problem(data, CRITERIA[kind], pairs if kind == "second order" else None, **limits)
