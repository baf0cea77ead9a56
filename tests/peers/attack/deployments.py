"""Deployments, explainers and copies of a model, some sound and some damaged.

A backend here is a function from an array of rows to an array with one line for each row.
"""

import warnings
from contextlib import suppress
from functools import cached_property

import numpy as np
import xgboost
from attrs import evolve, frozen

import purerf as rf
from purerf import check
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import first_rounds
from purerf.spec.explanations.linear import linear_form
from purerf.spec.predict import leaf_for
from purerf.spec.tree import Branch, Leaf, fold, leaves
from tests.peers.attack import learners, oracle, tables
from tests.peers.attack.tables import one_of
from tests.peers.runtimes import by_onnx_runtime, exported

with warnings.catch_warnings(action="ignore"):  # It uses deprecated parts of its dependencies.
    import shap

# The exports that keep these learners' float32 thresholds. Only XGBoost's keeps missing values.
EXPORTED = ("tree", "forest", "extra", "boosting", "xgboost")
EXPLAINED_BY_SHAP = ("tree", "forest", "extra")


@frozen(eq=False, slots=False)
class Subject:
    """A fitted model, and the table that it was fitted to."""

    table: tables.Table
    name: str
    fitted: object

    @cached_property
    def model(self):
        return rf.backends.load(self.fitted)

    @property
    def has_faithful_export(self):
        """A classifier of two labels may lose its link or its base score."""
        is_known_fault = self.table.has_gaps or (self.name == "xgboost" and self.table.classes == 2)
        return self.name in EXPORTED and not is_known_fault

    def __str__(self):
        return f"{self.name}, {self.table.kind}, {self.table.classes} classes"


def subject(random):
    """AdaBoost refuses a table on which its first tree is no better than chance."""
    while True:
        table = tables.table(random)
        learner = learners.learner(random, table)
        with suppress(ValueError):
            return Subject(table, learner.name, learner.fit(table))


def lines(outputs):
    return np.array(outputs, dtype=float).reshape(len(outputs), -1)


def predictions(model):
    predict = rf.predict_proba if model.schema.labels else rf.predict
    return lambda rows: lines(predict(model, rows))


def explanations(model):
    return lambda rows: lines(rf.shap_values(model, rows).values)


def in_float32(backend):
    return lambda rows: np.float32(backend(rows)).astype(float)


def plain_rows(model, rows):
    """The rows as the trees see them."""
    return [model.read(tuple(None if np.isnan(x) else x for x in row)) for row in rows.tolist()]


def summed_in_float32(model, random):
    """A runtime that adds in float32, with the trees in their own order or in a shuffled one."""
    form, order = linear_form(model), np.arange(len(model.trees))
    order = one_of(random, order, order, random.permutation(order))
    is_linked = isinstance(model.combination, Sum) and model.combination.link != "identity"

    def backend(rows):
        scores, seen = np.tile(np.float32(form.base), (len(rows), 1)), plain_rows(model, rows)
        for term in (form.terms[at] for at in order):
            values = lines([leaf_for(term.tree, row).value for row in seen])
            added = slice(term.first_score, term.first_score + values.shape[1])
            scores[:, added] += np.float32(values * float(term.weight))
        if not is_linked:
            return scores.astype(float)
        link = evolve(model.combination, divisor=1, float32=True)
        return lines([link.output(row, len(model.schema.labels)) for row in scores.tolist()])

    return backend


def compared(subject, backend, **options):
    return check.compare(subject.fitted, lambda rows: backend(np.array(rows, float)), **options)


def compared_shap(subject, backend):
    def explain(rows):
        return backend(np.array(rows, float)).reshape(len(rows), len(rows[0]), -1)

    return check.compare_shap(subject.fitted, explain)


# Damage. Each function is given the sound outputs on the table, and an amount from 1e-7 to 3.


def scaled(outputs, amount):
    centre = np.median(outputs, axis=0)
    return lambda found: centre + (found - centre) * (1 - amount)


def shifted(outputs, amount):
    return lambda found: found + amount * (oracle.typical_spread(outputs) or 1)


def lowered(outputs, amount):
    return shifted(outputs, -amount)


def clipped_above(outputs, amount):
    limit = np.quantile(outputs, 1 - min(amount, 0.5), axis=0)
    return lambda found: np.minimum(found, limit)


def clipped_below(outputs, amount):
    limit = np.quantile(outputs, min(amount, 0.5), axis=0)
    return lambda found: np.maximum(found, limit)


def constant(outputs, amount):
    return scaled(outputs, 1)


CHANGES = scaled, shifted, lowered, clipped_above, clipped_below, constant


def everywhere(subject, random):
    return lambda rows: np.ones(len(rows), bool)


def in_a_leaf(subject, random):
    model = subject.model
    tree = one_of(random, *model.trees)
    (row,) = plain_rows(model, one_of(random, *subject.table.rows)[None])
    chosen = leaf_for(tree, row)
    return lambda rows: np.array([leaf_for(tree, one) is chosen for one in plain_rows(model, rows)])


def in_a_half_space(subject, random):
    feature, sign = random.integers(subject.table.rows.shape[1]), one_of(random, 1, -1)
    edge = np.nanquantile(sign * subject.table.rows[:, feature], random.uniform(0.3, 0.99))
    return lambda rows: sign * rows[:, feature] > edge


REGIONS = everywhere, everywhere, in_a_leaf, in_a_half_space


def amount_of_damage(random):
    """Most amounts are near the oracle's fraction, where a verdict is hardest."""
    return 10 ** random.uniform(one_of(random, -7, -1.5, -1.5), 0.5)


def short_of_trees(model, random):
    return first_rounds(model, int(random.integers(1, max(model.rounds, 2))))


def damaged_backend(subject, random, backend_of):
    """A description, and a backend with one kind of damage."""
    if subject.model.rounds > 1 and random.random() < 0.12:
        return "short of trees", backend_of(short_of_trees(subject.model, random))
    sound = backend_of(subject.model)
    change, region, amount = (
        one_of(random, *CHANGES),
        one_of(random, *REGIONS),
        amount_of_damage(random),
    )
    changed, is_inside = change(sound(subject.table.rows), amount), region(subject, random)

    def backend(rows):
        found = sound(rows)
        return np.where(is_inside(rows)[:, None], changed(found), found)

    return f"{change.__name__} by {amount:.2g} {region.__name__}", backend


def damaged_comparison(subject, random, backend_of, compare):
    """Float32's own rounding is no damage, so the sound outputs are rounded in the same way."""
    what, backend = damaged_backend(subject, random, backend_of)
    sound, rows = backend_of(subject.model), subject.table.rows
    if random.random() < 0.5:
        what, backend, sound = f"{what}, in float32", in_float32(backend), in_float32(sound)
    return what, compare(subject, backend), oracle.moves(sound(rows), backend(rows))


def damaged_predictions(subject, random):
    return damaged_comparison(subject, random, predictions, compared)


def damaged_sums(subject, random):
    seed = random.integers(2**32)

    def backend_of(model):
        return summed_in_float32(model, np.random.default_rng(seed))

    return damaged_comparison(subject, random, backend_of, compared)


def damaged_explanations(subject, random):
    return damaged_comparison(subject, random, explanations, compared_shap)


def with_leaves(model, change):
    return evolve(model, trees=tuple(fold(tree, change, Branch) for tree in model.trees))


def rounded_copy(model):
    """The model with float32 leaves, and float32 sums if it has a sum."""
    if isinstance(model.combination, Sum):
        model = evolve(model, combination=evolve(model.combination, float32=True))
    return with_leaves(
        model, lambda leaf: evolve(leaf, value=tuple(np.float32(leaf.value).tolist()))
    )


def damaged_copy(subject, random):
    model, rows = subject.model, subject.table.rows
    every = [leaf for tree in model.trees for leaf in leaves(tree)]
    chosen = one_of(random, None, one_of(random, *every))
    change, amount = one_of(random, *CHANGES), amount_of_damage(random)
    changed = change(lines([leaf.value for leaf in every]), amount)

    def on_leaf(leaf):
        if chosen is not None and leaf is not chosen:
            return leaf
        return Leaf(tuple(changed(np.array(leaf.value)).tolist()), leaf.count, leaf.cover)

    what = f"{'one leaf' if chosen else 'leaves'} {change.__name__} by {amount:.2g}"
    sound, copy = model, with_leaves(model, on_leaf)
    if model.rounds > 1 and random.random() < 0.12:
        what, copy = "short of trees", short_of_trees(model, random)
    if random.random() < 0.5:
        what, sound, copy = f"{what}, in float32", rounded_copy(sound), rounded_copy(copy)
    is_material = oracle.moves(predictions(sound)(rows), predictions(copy)(rows))
    return what, check.equivalent(model, copy), is_material


def damaged(seed):
    random = np.random.default_rng([*seed, 3])
    drawn = subject(random)
    attacks = [damaged_predictions] * 4 + [damaged_sums] * 2 + [damaged_explanations, damaged_copy]
    attack = one_of(random, *attacks)
    with warnings.catch_warnings(action="ignore"):
        what, report, is_material = attack(drawn, random)
    return oracle.Case(f"{attack.__name__}: {what}; {drawn}", report.status, is_material)


# Sound deployments. Each gives a report, or None if it does not suit the model.


def own_predict(subject, random):
    if isinstance(subject.fitted, rf.Model):
        return None
    fitted = subject.fitted
    return compared(subject, fitted.predict_proba if subject.table.classes else fitted.predict)


def loaded(subject, random):
    return compared(subject, predictions(subject.model))


def cast(subject, random):
    return compared(subject, in_float32(predictions(subject.model)))


def float32_sum(subject, random):
    return compared(subject, summed_in_float32(subject.model, random))


def onnx_runtime(subject, random):
    """Its labels are left out, since ties going another way are a known fault."""
    if not subject.has_faithful_export:
        return None
    run = by_onnx_runtime(exported(subject.fitted))
    return compared(subject, lambda rows: run(rows)[-1], inputs="float32", missing=False)


def own_shap_values(subject, random):
    fitted = subject.fitted
    if subject.name == "xgboost":
        booster = fitted.get_booster()
        types = {"feature_types": booster.feature_types, "enable_categorical": True}

        def explain(rows):
            return booster.predict(xgboost.DMatrix(rows, **types), pred_contribs=True)
    elif subject.name == "lightgbm":

        def explain(rows):
            return fitted.booster_.predict(rows, pred_contrib=True)
    elif subject.name in EXPLAINED_BY_SHAP:

        def explain(rows):
            return shap.TreeExplainer(fitted)(rows, check_additivity=False)
    else:
        return None
    return check.compare_shap(fitted, lambda rows: explain(np.array(rows, float)))


def saved_copy(subject, random):
    return check.equivalent(subject.fitted, rf.loads(rf.dumps(subject.model)))


SOUND = own_predict, loaded, cast, float32_sum, onnx_runtime, own_shap_values, saved_copy


def sound(seed):
    random = np.random.default_rng([*seed, 4])
    drawn, report = subject(random), None
    while report is None:
        deployment = one_of(random, *SOUND, onnx_runtime)
        with warnings.catch_warnings(action="ignore"):
            report = deployment(drawn, random)
    return oracle.Case(f"{deployment.__name__}: {drawn}", report.status)
