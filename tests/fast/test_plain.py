"""The loop for plain trees gives the definition's trees, and needs each of its margins."""

import pickle
from random import Random
from unittest.mock import patch

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.fast.growing import criteria
from purerf.fast.growing.plain import tree_rows
from purerf.fast.growing.plain.loop import plain_tree
from purerf.fast.growing.search import prepared_data
from purerf.spec.complete_models.search import solve
from tests.fast.problems import CRITERIA, as_if_large, plain_problem, randoms, solve_in_general

KINDS = st.sampled_from(["gini", "squared error"])
SPLITTERS = st.sampled_from(["best", "random"])


def drawn_problem(random, kind, splitter, size):
    choice = random.choice
    cells = [
        lambda: random.randint(0, 3),
        lambda: random.randint(-9, 9) / 8,
        random.random,
        lambda: choice([0.0, -0.0, 0, 1e-80, 2**52 - 1, 1 + 2**-52, 1]),
    ]
    rows = list(zip(*([cell() for _ in range(size)] for cell in random.choices(cells, k=3))))
    if kind == "gini":
        classes = choice([3, 7] if splitter == "best" else [2, 7])
        data = rf.classification(
            rows, [0, 1, classes - 1, *random.choices(range(classes), k=size - 3)]
        )
    else:
        values = choice(
            [
                range(4),
                [0.1, 0.2, 0.7],
                [1e9 + random.random() for _ in range(9)],
                [1e300, 1e-300, -1],
            ]
        )
        data = rf.regression(rows, random.choices(values, k=size))
    limits = {
        "max_features": choice([None, 1, 2]),
        "max_depth": choice([None, None, 3]),
        "min_samples_split": choice([2, 2, 4]),
        "min_samples_leaf": choice([1, 1, 2, 3]),
        "thresholds": choice(["midpoint", "lower"]),
    }
    problem = plain_problem(data, CRITERIA[kind], splitter=splitter, **limits)
    bag = choice([problem.bag, random.choices(problem.bag, k=size)])
    return evolve(
        problem, key=rf.Key(random.getrandbits(64)), bag=bag, features=choice([range(3), [1, 2]])
    )


def grown(problem):
    return plain_tree(prepared_data(problem.data), problem)


@given(randoms, KINDS, SPLITTERS)
def test_a_plain_tree_is_the_definitions_to_the_digit(random, kind, splitter):
    problem = drawn_problem(random, kind, splitter, random.randint(3, 14))
    with as_if_large(random):
        assert repr(grown(problem)) == repr(solve(problem).tree)


@settings(max_examples=12)
@given(randoms, KINDS, SPLITTERS)
def test_a_large_one_is_that_of_the_general_loop(random, kind, splitter):
    problem = drawn_problem(random, kind, splitter, 700)
    assert grown(problem) == solve_in_general(problem).tree


@pytest.mark.parametrize("cell", [None, float("inf"), 2**53 + 1, 5e-324])
def test_a_column_that_floats_do_not_suit_is_left_to_the_general_loop(cell):
    problem = plain_problem(rf.regression([[1], [2], [cell]], [1, 2, 3]), CRITERIA["squared error"])
    assert grown(evolve(problem, key=rf.Key(0))) is None


def test_a_search_can_be_pickled_after_it_is_used():
    problem = drawn_problem(Random(0), "gini", "random", 100)
    search = rf.fast_search(problem.data)
    assert search(problem) == pickle.loads(pickle.dumps(search))(problem)


def nearly_mirrored(random, splitter):
    """Splits tie in pairs, until one target is nudged."""
    targets = random.choices([0.1, 0.2, 0.7], k=random.randint(2, 5))
    targets += targets[::-1]
    targets[random.randrange(len(targets))] *= 1 + random.choice([0, 2**-52, -(2**-52)])
    data = rf.regression([[row, -row] for row in range(len(targets))], targets)
    return plain_problem(data, CRITERIA["squared error"], splitter=splitter)


def tied_by_chance(random, splitter):
    rows = [random.choices(range(9), k=4) for _ in range(random.randint(6, 16))]
    data = rf.classification(rows, ["a", "b", "c", *random.choices("abcd", k=len(rows) - 3)])
    return plain_problem(data, CRITERIA["gini"], splitter=splitter)


# For each margin: how to remove it, and tables that need it.
MARGINS = {
    "slack of the grid": (patch.object(criteria, "GRID_SLACK", 0.0), nearly_mirrored),
    "slack of Gini": (patch.object(tree_rows, "GINI_SLACK", 0.0), tied_by_chance),
}


@pytest.mark.parametrize("splitter", ["best", "random"])
@pytest.mark.parametrize("name", MARGINS)
def test_without_a_margin_some_tree_changes(name, splitter):
    (removed, problem_from), random = MARGINS[name], Random(0)
    for seed in range(1500):
        problem = evolve(problem_from(random, splitter), key=rf.Key(seed))
        with removed:
            wrong = grown(problem)
        if wrong != (right := grown(problem)):
            assert right == solve(problem).tree
            return
    pytest.fail("no tree changed")


@pytest.mark.parametrize("splitter", ["best", "random"])
def test_near_ties_of_gini_that_are_settled_in_integers_give_the_same_trees(splitter):
    """Only a large node settles them, so here every node is made to, with a wide slack."""
    random = Random(0)
    for seed in range(40):
        problem = evolve(tied_by_chance(random, splitter), key=rf.Key(seed))
        with patch.multiple(tree_rows, GINI_EXACT_BELOW=0.0, GINI_SLACK=0.01):
            assert grown(problem) == solve_in_general(problem).tree


def test_a_near_tie_is_taken_for_a_tie_only_in_a_small_node():
    """With the limit removed, the wide slack of the last test changes a tree."""
    random, changed = Random(0), 0
    for seed in range(40):
        problem = evolve(tied_by_chance(random, "best"), key=rf.Key(seed))
        with patch.object(tree_rows, "GINI_SLACK", 0.01):
            changed += grown(problem) != solve_in_general(problem).tree
    assert changed
    assert (
        16 / tree_rows.GINI_EXACT_BELOW**4 > 2 * tree_rows.GINI_SLACK * tree_rows.GINI_EXACT_BELOW
    )
