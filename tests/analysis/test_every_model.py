"""The analyses on every criterion and loss, with class weights and offsets."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import exp, log

import pytest
from attrs import evolve

import purerf as rf
from purerf.analysis.sampling import fold_rows, held_out
from purerf.spec.complete_models.training import training_problems
from purerf.spec.explanations.dependence import mean_output
from purerf.spec.impurity import gain
from purerf.spec.keys import child, shuffled
from purerf.spec.problem import samples_of
from purerf.spec.splits import split_by
from purerf.spec.tree import leaves, walk

KEY = rf.Key(0)
LABELS = rf.noisy_diagonal(KEY, 30)
THREE = rf.classification(LABELS.rows, [int(2 * x + y) for x, y in LABELS.rows])
COUNTS = rf.regression(LABELS.rows, [1 + int(9 * x * y + 3 * x) for x, y in LABELS.rows])
EXPOSED = rf.regression(COUNTS.rows, COUNTS.targets, offsets=[log(1 + i % 3) for i in range(30)])


class Range(rf.Criterion):
    """A criterion of a user's own."""

    task = "regression"

    def impurity(self, samples):
        return max(sample.target for sample in samples) - min(sample.target for sample in samples)


TREES = {
    "absolute error": (COUNTS, {"criterion": "absolute_error"}),
    "poisson": (COUNTS, {"criterion": "poisson"}),
    "own criterion": (COUNTS, {"criterion": Range()}),
    "monotone": (COUNTS, {"monotonic_cst": [1, -1]}),
    "best first": (COUNTS, {"max_leaf_nodes": 5}),
    "class weights": (THREE, {"class_weight": "balanced", "criterion": "entropy"}),
}
FITS = {
    **{
        name: (data, partial(rf.fit_forest, n_estimators=4, **options))
        for name, (data, options) in TREES.items()
    },
    "adaboost": (LABELS, partial(rf.fit_adaboost, n_estimators=3)),
    "huber": (COUNTS, partial(rf.fit_gradient_boosting, n_estimators=3, loss="huber")),
    "offsets": (EXPOSED, partial(rf.fit_newton_boosting, n_estimators=3, loss="poisson")),
    "softmax": (THREE, partial(rf.fit_newton_boosting, n_estimators=2, min_child_weight=0)),
}


@pytest.fixture(params=FITS)
def case(request):
    data, fit = FITS[request.param]
    return data, fit, fit(data, KEY)


def test_importance_is_the_sum_of_the_gains(case):
    data, _, model = case
    weights = getattr(model.combination, "tree_weights", None) or [1] * len(model.trees)
    totals = [0.0, 0.0]
    for tree, problem, weight in zip(model.trees, training_problems(model, data), weights):

        def sides(question, samples):
            split = split_by(question, samples)
            return split.left, split.right

        root = samples_of(problem)
        for node, samples in walk(tree, root, sides):
            if isinstance(node, rf.Branch):
                cover = sum(one.weight for one in samples) / sum(one.weight for one in root)
                gained = gain(problem.criterion, *sides(node.question, samples))
                totals[node.question.feature] += weight * float(cover * gained)
    expected = [total / sum(totals) for total in totals]
    assert list(rf.impurity_importance(model).values()) == pytest.approx(expected)
    assert rf.impurity_importance(rf.loads(rf.dumps(model))) == rf.impurity_importance(model)


def test_a_booster_without_recorded_gains():
    """Such are the models that the first release saved."""
    model = rf.fit_gradient_boosting(COUNTS, n_estimators=3)
    derived = rf.impurity_importance(evolve(model, gains=None), normalize=False)
    assert derived == pytest.approx(rf.impurity_importance(model, normalize=False))
    with pytest.raises(rf.ParameterError, match="use permutation_importance"):
        rf.impurity_importance(evolve(rf.fit_gradient_boosting(LABELS, n_estimators=1), gains=None))


def test_permutation_importance_and_curves(case):
    data, _, model = case
    metric = "log_loss" if data.schema.labels else None
    donors = shuffled(child(KEY, 0), range(30))
    rows = tuple((data.rows[donor][0], y) for donor, (_, y) in zip(donors, data.rows))
    intact, worse = (rf.score(model, one, metric) for one in (data, evolve(data, rows=rows)))
    with ThreadPoolExecutor(2) as pool:
        found = rf.permutation_importance(model, data, KEY, metric=metric, executor=pool)
    assert next(iter(found.values())).values[0] == worse - intact
    assert rf.score_by_trees(model, data, metric=metric)[-1] == intact


def test_explanations(case):
    data, _, model = case
    dependence, found = rf.partial_dependence(model, data, 0), rf.shap_values(model, data)
    assert dependence.at(0.4) == mean_output(model, data, {0: 0.4})
    if found.quantity == "raw score":
        expected = rf.backends.raw_scores(model, data.rows)
    else:
        predict = rf.predict_proba if data.schema.labels else rf.predict
        expected = predict(model, data.rows)
    for values, scores in zip(found.values, expected):
        totals = tuple(map(sum, zip(found.base, *values)))
        assert totals == pytest.approx(scores if isinstance(scores, tuple) else (scores,))


@pytest.mark.parametrize("name", TREES)
def test_out_of_bag_and_pruning(name):
    data, options = TREES[name]
    forest = FITS[name][1](data, KEY)
    assert rf.out_of_bag(rf.loads(rf.dumps(forest)), data) == rf.out_of_bag(forest, data)
    with pytest.raises(rf.DataError, match="not grown on this data"):
        rf.out_of_bag(forest, evolve(data, targets=data.targets[::-1]))
    for step in rf.pruning_path(data, **options):
        assert len(leaves(rf.fit_tree(data, ccp_alpha=step.alpha, **options).root)) == step.leaves
    choice = rf.choose_ccp_alpha(data, KEY, n_splits=2, **options)
    fits = {"": lambda train, key: rf.fit_tree(train, ccp_alpha=choice.alpha, **options)}
    validated = rf.cross_validate(fits, data, KEY, n_splits=2).scores[""]
    assert choice.candidates[choice.alpha] == validated


def test_a_class_of_weight_zero_is_out_of_every_bag():
    forest = rf.fit_forest(LABELS, KEY, n_estimators=30, class_weight={0: 0, 1: 1})
    assert rf.out_of_bag(forest, LABELS).score == LABELS.targets.count(1) / 30


def test_offsets_follow_their_rows():
    offset_of = dict(zip(EXPOSED.rows, EXPOSED.offsets))
    parts = [
        *rf.train_test_split(EXPOSED, KEY),
        *rf.disjoint_parts(EXPOSED, KEY, 2),
        *held_out(EXPOSED, fold_rows(EXPOSED, KEY, 3)[1]),
    ]
    for part in parts:
        assert part.offsets == tuple(offset_of[row] for row in part.rows)
    assert rf.select_features(EXPOSED, [1]).offsets == EXPOSED.offsets


def test_offsets_count_in_every_score():
    """The offsets are the whole truth here, so only a score that uses them is perfect."""
    offsets = [x / 4 for x in range(12)]
    data = rf.regression([[x % 2] for x in range(12)], map(exp, offsets), offsets=offsets)
    fit = partial(rf.fit_newton_boosting, n_estimators=2, loss="poisson")
    assert rf.score(fit(data), data) == 0
    assert rf.cross_validate({"": fit}, data, KEY).scores[""].mean == 0
    assert rf.bias_variance(fit, rf.disjoint_parts(data, KEY, 2), data, KEY).error == 0


def test_results_cannot_be_changed_and_can_be_hashed_and_pickled():
    validation = rf.cross_validate({"tree": rf.fit_tree}, LABELS, KEY)
    choice, tree = rf.choose_ccp_alpha(LABELS, KEY), rf.fit_tree(LABELS)
    for mapping in validation.scores, choice.candidates, rf.feature_correlations(LABELS):
        with pytest.raises(TypeError):
            mapping["tree"] = None
    explanations = rf.shap_values(tree, LABELS), rf.partial_dependence(tree, LABELS, 0)
    for result in validation, choice, rf.decision_regions(tree, LABELS, 0, 1), *explanations:
        assert {pickle.loads(pickle.dumps(result))} == {result}


def test_columns_are_matched_by_name():
    forest, swapped = rf.fit_forest(LABELS, KEY, n_estimators=3), rf.select_features(LABELS, "yx")
    for analysis in [
        rf.score,
        rf.out_of_bag,
        rf.shap_values,
        partial(rf.permutation_importance, key=KEY),
        partial(rf.partial_dependence, features="x"),
    ]:
        assert analysis(forest, swapped) == analysis(forest, LABELS)
