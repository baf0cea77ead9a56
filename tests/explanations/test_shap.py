"""The laws of SHAP values, for the definition and for its fast equal."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import permutations
from math import fsum

import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.check.reference import Reference
from purerf.fast.explaining.cover import gauss_legendre
from purerf.spec.explanations.linear import LinearForm, WeightedTree, linear_form
from purerf.spec.explanations.shapley import background_game, cover_game, shapley_values
from purerf.spec.questions import AtMost
from purerf.spec.tree import Branch, Leaf, depth, fold, leaves
from purerf.tolerance import FLOAT64_ROUNDING
from tests.explanations import inputs
from tests.explanations.inputs import FEATURES, chain, forest_of

backgrounds = st.none() | st.lists(inputs.rows, min_size=1, max_size=4)
few = settings(max_examples=40)


def game_of(form, row, background):
    if background is None:
        return cover_game(form, row)
    return background_game(form, row, background, [1] * len(background))


def sum_of(*trees):
    return LinearForm((Fraction(0),), tuple(WeightedTree(tree, Fraction(1)) for tree in trees))


def defined(form, row, background):
    return shapley_values(game_of(form, row, background), len(row))


def with_features(tree, renamed):
    return fold(
        tree, lambda leaf: leaf, lambda q, a, b: Branch(evolve(q, feature=renamed[q.feature]), a, b)
    )


def stated_error(form, has_classes):
    """The bound that docs/explanations.md gives."""
    spread = Fraction(has_classes)
    for term in form.terms:
        columns = zip(*[map(Fraction, leaf.value) for leaf in leaves(term.tree)])
        spread += term.weight * max(max(column) - min(column) for column in columns)
    steps = len(form.terms) + max(depth(term.tree) for term in form.terms)
    return 8 * steps * (spread / 2**53 + Fraction(5e-324))


def assert_equals_the_definition(model, rows, background):
    form, found = linear_form(model), rf.shap_values(model, rows, background)
    allowed = stated_error(form, bool(model.schema.labels))
    assert found.base == tuple(map(float, game_of(form, rows[0], background)(frozenset())))
    for row, values in zip(rows, found.values, strict=True):
        for exact, fast in zip(defined(form, row, background), values, strict=True):
            assert all(abs(a - Fraction(b)) <= allowed for a, b in zip(exact, fast, strict=True))


@few
@given(inputs.trees, inputs.rows, backgrounds)
def test_the_definition_is_the_mean_over_all_orders(tree, row, background):
    game, orders = game_of(sum_of(tree), row, background), list(permutations(range(FEATURES)))
    totals = [0] * FEATURES
    for order in orders:
        for step, feature in enumerate(order):
            before, after = game(frozenset(order[:step])), game(frozenset(order[: step + 1]))
            totals[feature] += after[0] - before[0]
    assert shapley_values(game, FEATURES) == [(total / len(orders),) for total in totals]


@few
@given(inputs.trees, inputs.rows, backgrounds)
def test_the_values_add_up_to_the_output(tree, row, background):
    form = sum_of(tree)
    (base,) = game_of(form, row, background)(frozenset())
    total = base + sum(value for (value,) in defined(form, row, background))
    assert [total] == rf.predict(forest_of([tree]), [row])


@few
@given(inputs.trees, inputs.rows, backgrounds)
def test_an_unused_feature_gets_nothing(tree, row, background):
    tree = with_features(tree, [0, 1, 2, 0])
    assert defined(sum_of(tree), row, background)[3] == (0,)
    assert rf.shap_values(forest_of([tree]), [row], background or [row]).values[0][3] == (0,)


@few
@given(inputs.trees, inputs.rows, backgrounds)
def test_interchangeable_features_get_the_same(tree, row, background):
    form = sum_of(tree, with_features(tree, [1, 0, 2, 3]))
    background = background and [(other[0], other[0], *other[2:]) for other in background]
    values = defined(form, (row[0], row[0], *row[2:]), background)
    assert values[0] == values[1]


@few
@given(inputs.trees, inputs.trees, inputs.rows, backgrounds)
def test_a_sum_of_trees_gets_the_sum(one, other, row, background):
    parts = [defined(sum_of(tree), row, background) for tree in (one, other)]
    assert defined(sum_of(one, other), row, background) == [(a + b,) for (a,), (b,) in zip(*parts)]


@given(
    st.lists(inputs.trees, min_size=1, max_size=2),
    st.lists(inputs.rows, min_size=1, max_size=4),
    backgrounds,
)
def test_fast_values_equal_the_definition_on_any_trees(trees, rows, background):
    with_cover = [Branch(AtMost(0, 2, True), tree, Leaf((1.0,), 1, 0.1)) for tree in trees]
    assert_equals_the_definition(forest_of(with_cover), rows, background)


@given(inputs.fitted_with_rows(), st.booleans())
def test_fast_values_equal_the_definition_on_fitted_models(case, has_background):
    model, rows, background = case
    values = [leaf.value[0] for term in linear_form(model).terms for leaf in leaves(term.tree)]
    assume(max(map(abs, values)) < 1e307)  # Beyond that, an error may tell of an overflow.
    assert_equals_the_definition(model, rows, background if has_background else None)


@few
@given(inputs.fitted_with_rows())
def test_what_is_explained_is_the_output_or_the_raw_score(case):
    model, rows, _ = case
    if isinstance(model, rf.GradientBoosting):
        expected = rf.backends.raw_scores(model, rows)
    else:
        predict = rf.predict_proba if model.schema.labels else rf.predict
        expected = [one if model.schema.labels else (one,) for one in predict(model, rows)]
    rounding = Reference(model).score_error(Reference(model).magnitude, FLOAT64_ROUNDING)
    for row, scores in zip(rows, expected):
        exact = tuple(map(float, linear_form(model).scores(row)))
        assert exact == pytest.approx(scores, abs=rounding + 1e-300)


@pytest.mark.parametrize(
    "cover", [lambda i: 1 / 201, lambda i: 0.5**i / 2, lambda i: 9.0 ** (i - 201)]
)
@pytest.mark.parametrize("has_background", [False, True])
def test_values_add_up_on_a_tree_200_levels_deep(cover, has_background):
    model = chain(200, cover)
    rows = [[int(i == one) for i in range(200)] for one in (0, 1, 77, 199, 200)] + [[1] * 200]
    found = rf.shap_values(model, rows, rows[1:] if has_background else None)
    for values, prediction in zip(found.values, rf.predict(model, rows)):
        assert abs(fsum([*found.base, *(value for (value,) in values)]) - prediction) < 1e-13


def test_each_value_is_right_on_a_deep_tree():
    """Only the deepest leaf is not zero, so all 200 features are interchangeable."""
    tree = Leaf((1.0,), 1, 0.99**200)
    for i in reversed(range(200)):
        tree = Branch(AtMost(i, 0.5, True), tree, Leaf((0.0,), 1, 0.99**i * 0.01))
    (values,) = rf.shap_values(forest_of([tree], 200), [[0] * 200]).values
    assert max(abs(value - (1 - 0.99**200) / 200) for (value,) in values) < 1e-15


def test_depth_is_not_limited_by_the_stack():
    tree = Leaf((0.0,), 1, 1e-4)
    for i in range(3000):
        tree = Branch(AtMost(i % 2, i, True), tree, Leaf((float(i),), 1, 1e-4))
    model, row = forest_of([tree], 2), [7, 1500]
    for background in None, [[0, 0]]:
        found = rf.shap_values(model, [row], background)
        total = found.base[0] + sum(value for (value,) in found.values[0])
        assert [total] == pytest.approx(rf.predict(model, [row]))


def test_targets_far_from_zero_keep_their_digits():
    rows = [[x, y] for x in range(3) for y in range(3)]
    near, far = (
        rf.shap_values(rf.fit_tree(rf.regression(rows, [shift + x * y for x, y in rows])), rows)
        for shift in (0, 1e15)
    )
    assert near.values == far.values


@pytest.mark.parametrize("count", [1, 2, 5, 100])
def test_the_quadrature_is_exact_for_the_highest_degree(count):
    degree = 2 * count - 1
    integral = fsum(weight * t**degree for t, weight in gauss_legendre(count))
    assert integral == pytest.approx(1 / (degree + 1), abs=1e-15)


def test_a_data_set_as_background_brings_its_weights():
    data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 2, 8], weights=[3, 1, 0, 2])
    tree, repeated = rf.fit_tree(data), [[0, 0]] * 3 + [[0, 1]] + [[1, 1]] * 2
    weighted, plain = rf.shap_values(tree, data, data), rf.shap_values(tree, data.rows, repeated)
    assert weighted.base == plain.base
    for one, other in zip(weighted.values, plain.values):
        assert sum(one, ()) == pytest.approx(sum(other, ()))


def test_workers_and_progress_change_nothing():
    data, counts = rf.noisy_diagonal(rf.Key(0), 300), []
    forest = rf.fit_forest(data, rf.Key(1), n_estimators=2)
    with ThreadPoolExecutor(2) as pool:
        shared = rf.shap_values(forest, data, executor=pool, progress=counts.append)
    assert shared == rf.shap_values(forest, data)
    assert (sum(counts), len(counts) > 1) == (300, True)


def test_the_result_names_what_it_explains():
    data = rf.classification([[0], [1], [2]], ["no", "yes", "yes"])
    forest = rf.shap_values(rf.fit_forest(data, rf.Key(0), n_estimators=2), [])
    booster = rf.shap_values(rf.fit_gradient_boosting(data, n_estimators=2), data)
    assert (forest.quantity, forest.outputs, forest.values) == (
        "class probability",
        ("no", "yes"),
        (),
    )
    assert (booster.quantity, booster.outputs) == ("raw score", ("yes",))


def test_a_model_without_cover_needs_a_background():
    model = forest_of([Branch(AtMost(0, 0.5, True), Leaf((0.0,), 0, 0.0), Leaf((4.0,), 0, 0.0))], 1)
    with pytest.raises(rf.ParameterError, match="need a background"):
        rf.shap_values(model, [[1]])
    assert rf.shap_values(model, [[1]], [[0]]).values == (((4.0,),),)


def test_bad_input():
    tree = rf.fit_tree(rf.regression([[0], [1]], [-1.7e308, 1.7e308], names=["x"]))
    with pytest.raises(rf.DataError, match="overflow"):
        rf.shap_values(tree, [[1]], [[0]])
    with pytest.raises(rf.DataError, match="background has no rows"):
        rf.shap_values(tree, [[1]], [])
    with pytest.raises(rf.DataError, match="in the background, row 1"):
        rf.shap_values(tree, [[1]], [[0], ["a"]])
    with pytest.raises(rf.DataError, match="which the data lacks"):
        rf.shap_values(tree, rf.regression([[0]], [0], names=["y"]))
    with pytest.raises(rf.ParameterError, match="purerf model"):
        rf.shap_values([[1]], tree)
