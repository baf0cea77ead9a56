"""The definitions of explanations and proofs, on cases that can be checked by hand."""

from fractions import Fraction
from math import exp

import pytest
from attrs import evolve

import purerf as rf
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import output_of
from purerf.spec.explanations.dependence import mean_output
from purerf.spec.explanations.linear import linear_form, link_of
from purerf.spec.explanations.shapley import background_game, cover_game, shapley_values
from purerf.spec.proofs.boxes import are_equivalent, distinct_values, is_monotone
from purerf.spec.questions import AtMost
from purerf.spec.tree import Branch, Leaf

ROWS = [[x, x % 2] for x in range(9)]
THREE, TWO = rf.classification(ROWS, "aababbcac"), rf.classification(ROWS, "aababbaab")
NUMBERS = rf.regression(ROWS, [3, 1, 4, 1, 5, 9, 2, 6, 5])
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def boosted(data, **arithmetic):
    model = rf.fit_gradient_boosting(data, n_estimators=2)
    return evolve(model, combination=evolve(model.combination, **arithmetic))


def as_a_sum(forest):
    """As an imported forest may be, with a probability for each class in a leaf."""
    return evolve(forest, combination=Sum((0.0,) * len(forest.schema.labels), divisor=3))


@pytest.mark.parametrize(
    ("model", "has_a_link"),
    [
        (rf.fit_forest(THREE, rf.Key(0), n_estimators=3, max_depth=1), False),
        (rf.fit_forest(THREE, rf.Key(0), n_estimators=3, max_depth=1, voting="hard"), False),
        (as_a_sum(rf.fit_forest(THREE, rf.Key(0), n_estimators=3)), False),
        (rf.fit_adaboost(THREE, n_estimators=3), False),
        (boosted(NUMBERS, scale=3.0, divisor=2), False),
        (boosted(NUMBERS, link="exp", scale=0.5), True),
        (boosted(TWO, link="identity"), True),
        (boosted(TWO, scale=3.0, divisor=2), True),
        (boosted(THREE), True),
    ],
)
def test_the_link_of_the_linear_form_is_the_output(model, has_a_link):
    assert bool(link := link_of(model)) == has_a_link
    for row in map(tuple, ROWS):
        scores = tuple(map(float, linear_form(model).scores(row)))
        assert (link(scores) if link else scores) == pytest.approx(output_of(model, row))


def test_partial_dependence_adds_each_offset_before_the_link():
    model = boosted(NUMBERS, link="exp")
    data = rf.regression([[0, 0], [0, 0]], [1, 1], offsets=[0, 1])
    (alone,) = output_of(model, (8, 0))
    assert mean_output(model, data, {0: 8}) == pytest.approx((alone * (1 + exp(1)) / 2,))


def test_shapley_values_of_a_game_with_one_left_glove_and_two_right_ones():
    def game(present):
        return (10 + 6 * (0 in present and len(present) > 1),)

    assert shapley_values(game, 3) == [(4,), (1,), (1,)]


def test_the_two_games():
    """The last corner has the target 8, and three times the weight of another."""
    form = linear_form(rf.fit_tree(rf.regression(CORNERS, [0, 2, 0, 8], weights=[1, 1, 1, 3])))
    sets = [frozenset(one) for one in ([], [0], [1], [0, 1])]
    expected = [Fraction(26, 6), Fraction(8, 6), 6.5, 2]
    assert [cover_game(form, (0, 1))(one)[0] for one in sets] == pytest.approx(expected)
    assert [background_game(form, (0, 1), [(1, 0)], [1])(one)[0] for one in sets] == [0, 0, 8, 2]


def test_where_no_row_came_the_two_sides_count_equally():
    tree = Branch(AtMost(0, 0.5), Leaf((2.0,), 0, 0.0), Leaf((8.0,), 0, 0.0))
    form = linear_form(evolve(rf.fit_tree(NUMBERS), trees=(tree,)))
    assert cover_game(form, (0, 0))(frozenset()) == (5,)


def on_corners(targets):
    return rf.fit_tree(rf.regression(CORNERS, targets))


def test_monotone_allows_a_tie_and_holds_for_every_value_of_the_other_features():
    flat_then_rising, rising_then_falling = on_corners([0, 5, 0, 6]), on_corners([0, 5, 1, 4])
    assert [is_monotone(flat_then_rising, at, 1) for at in (0, 1)] == [True, True]
    assert [is_monotone(rising_then_falling, at, 1) for at in (0, 1)] == [False, True]
    assert not is_monotone(flat_then_rising, 0, -1)
    rows = [[0, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [0, 1, 1]]
    assert not is_monotone(rf.fit_tree(rf.regression(rows, [5, 4, 0, 0, 0])), 1, 1)


def test_equivalence():
    one = on_corners([0, 5, 1, 4])
    assert are_equivalent(one, evolve(one, trees=one.trees * 2))
    assert not are_equivalent(one, on_corners([0, 5, 1, 3]))
    stump = rf.fit_tree(rf.regression([[0], [1]], [0, 1]))
    for threshold in 0.25, 0.75:
        moved = evolve(stump.root, question=evolve(stump.root.question, threshold=threshold))
        assert not are_equivalent(stump, evolve(stump, trees=(moved,)))
        assert not are_equivalent(evolve(stump, trees=(moved,)), stump)


def test_the_distinct_categories_are_the_members_any_other_and_none():
    tree = rf.fit_tree(rf.regression([["a"], ["b"], ["b"]], [0, 1, 1]))
    assert repr(distinct_values([tree], 0)) == "['a', nan, None]"
