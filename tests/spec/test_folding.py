"""A folded tree leads each raw row to the leaf that the tree gives the converted row."""

from bisect import bisect_right
from itertools import combinations, product
from math import inf, nextafter

from hypothesis import given
from hypothesis import strategies as st

from purerf.spec.complete_models.folding import (
    Answers,
    Place,
    category_answers,
    fold_step,
    number_answers,
    settled,
)
from purerf.spec.predict import leaf_for
from purerf.spec.questions import AtMost, IsMissing, goes_left
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch, Leaf, preorder, unfold

# Each function of a number is monotone on each of these runs.
ENDS = [-inf, -1.0, nextafter(0, -1), 2.0, inf]
RUNS = [(-inf, -1.0), (nextafter(-1, 0), ENDS[2]), (0.0, 2.0), (nextafter(2, inf), inf)]
OF_NUMBERS = [
    lambda x: None if x is None else float32((x - 0.3) / 0.7),
    lambda x: 1.5 if x is None else -x,
    lambda x: float(x is None),
    lambda x: (
        None if x is None else float(bisect_right([nextafter(-1, 0), nextafter(2, 3)], x) == 1)
    ),
    lambda x: None if x is None or x <= -1 else x,
]
OF_CATEGORIES = [lambda x: float(x == "a"), {"a": 2.0, "b": 0.0, None: 1.0}.get]
COLUMNS = [(0, one) for one in OF_NUMBERS] + [(1, one) for one in OF_CATEGORIES]

columns = st.integers(0, len(COLUMNS) - 1)
questions = st.builds(AtMost, columns, st.floats(-3, 3), st.booleans()) | columns.map(IsMissing)
trees = st.recursive(
    st.builds(Leaf, st.tuples(st.integers().map(float)), st.just(1), st.just(0.0)),
    lambda side: st.builds(Branch, questions, side, side),
    max_leaves=12,
)


def answers_to(question):
    feature, function = COLUMNS[question.feature]

    def convert(values):
        return list(map(function, values))

    if feature == 0:
        return number_answers(0, convert, RUNS, None, [question])[0]
    return category_answers(1, convert, "abc", ("new", None), [question])[0]


@given(trees, st.lists(st.floats(allow_nan=False), max_size=4))
def test_a_folded_tree_gives_a_raw_row_the_leaf_of_the_converted_row(tree, numbers):
    answers = {node: answers_to(node) for node in preorder(tree) if not isinstance(node, Leaf)}
    folded = unfold(lambda place: fold_step(answers, place), settled(answers, Place(tree, {})))
    thresholds = [node.threshold for node in preorder(folded) if isinstance(node, AtMost)]
    beside = [near for x in [*thresholds, *ENDS] for near in (x, nextafter(x, inf))]
    for row in ((x, c) for x in [*numbers, *beside, None] for c in [*"abcz", None]):
        converted = tuple(function(row[feature]) for feature, function in COLUMNS)
        assert leaf_for(folded, row) is leaf_for(tree, converted)


def check_nothing_is_asked_twice(first, second):
    inner, outer = AtMost(1, 0.0), AtMost(0, 0.0)
    one, two, three, four = (Leaf((float(number),), 1, 0.0) for number in range(4))
    tree = Branch(outer, Branch(inner, one, two), Branch(inner, three, four))
    answers = {outer: first, inner: second}
    folded = unfold(lambda place: fold_step(answers, place), settled(answers, Place(tree, {})))

    def answer(own, x):
        changes = 0 if x is None else sum(x > threshold for threshold in own.thresholds)
        return own.missing if x is None else own.first != changes % 2

    def reached(subtree, values):
        assert values
        if values == [None]:  # A trained tree has no split here, so folding does not look for one.
            return
        if isinstance(subtree, Leaf):
            expected = {2 * (not answer(first, x)) + (not answer(second, x)) for x in values}
            assert expected == set(subtree.value)
            return
        left = [x for x in values if goes_left(subtree.question, (x,))]
        reached(subtree.left, left)
        reached(subtree.right, [x for x in values if x not in left])

    reached(folded, [1.0, 2.0, 3.0, 4.0, None])


def test_no_question_is_left_whose_answer_is_known():
    """Every leaf of the folded tree is reached, for every pair of ways in which answers change."""
    cuts = [some for size in range(4) for some in combinations([1.0, 2.0, 3.0], size)]
    every = [Answers(0, *one) for one in product([True, False], [True, False], cuts)]
    for first, second in product(every, every):
        check_nothing_is_asked_twice(first, second)


def test_below_a_set_of_categories_what_is_known_of_a_missing_value_is_kept():
    outer, inner, other = AtMost(0, 0.0), AtMost(1, 0.0), AtMost(2, 0.0)
    one, two, three = (Leaf((float(number),), 1, 0.0) for number in range(3))
    answers = {outer: Answers(0, first=True, missing=True, members=frozenset("a"))}
    answers |= {
        inner: Answers(0, first=True, missing=False),
        other: Answers(0, first=True, missing=False),
    }
    tree = Branch(outer, Branch(inner, Branch(other, one, two), two), three)
    folded = unfold(lambda place: fold_step(answers, place), Place(tree, {}))
    assert folded.right == Branch(IsMissing(0), two, one)
