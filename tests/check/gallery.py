"""Backends that each make one small, realistic mistake, and others that are right but different."""

import random
from collections import Counter
from functools import partial
from itertools import pairwise
from math import log

from attrs import evolve

import purerf as rf
from purerf import check
from purerf.analysis.sampling import select_rows
from purerf.backends.adapter import CRITERIA, LIMITS, LOSSES
from purerf.backends.float32 import float32
from purerf.spec.boosting.losses import LogLoss
from purerf.spec.boosting.other_losses import AbsoluteLoss, GammaLoss, PoissonLoss
from purerf.spec.predict import leaf_for
from purerf.spec.questions import goes_left
from tests.check.toy import Toy

SHARED = random.Random(0)


def toy(**methods):
    kind = type("Variant", (Toy,), methods)
    return check.Adapter(kind.fit_tree, kind.fit_forest, kind.fit_boosting)


def reading(change):
    """With every feature value changed, in training and in prediction."""

    def changed(row):
        return tuple(value if isinstance(value, str) else change(value) for value in row)

    return toy(
        cases=lambda self, data: [(changed(x), y, w) for x, y, w in Toy.cases(self, data)],
        predict=lambda self, node, row: Toy.predict(self, node, changed(row)),
    )


def strictly(self, test, row):
    value = row[test[0]]
    return Toy.goes_left(self, test, row) and (
        isinstance(test[1], set) or value is None or value != test[1]
    )


def uncentred(self, cases):
    if self.criterion != "squared_error":
        return Toy.impurity(self, cases)
    mean = sum(w * y for _, y, w in cases) / self.weight(cases)
    return sum(w * y * y for _, y, w in cases) / self.weight(cases) - mean * mean


def too_late(self, cases):
    """It finds the best split first, and only then looks at the leaf limit."""
    best = Toy(self.criterion).choose(cases)
    return best if best and self.is_legal(*best[1:]) else None


def for_the_tree(self, cases):
    if not hasattr(self, "features"):
        self.features = self.order(len(cases[0][0]))[: self.max_features]
    splits = list(self.splits(cases, self.features))
    return self.best(splits) if splits else None


def only_those_drawn(self, cases):
    splits = list(self.splits(cases, self.order(len(cases[0][0]))[: self.max_features]))
    return self.best(splits) if splits else None


def unweighted(cases):
    return [(row, target, 1) for row, target, _ in cases]


def sorting_the_batch(data, **parameters):
    predict = Toy.fit_tree(data, **parameters)
    return lambda rows: predict(sorted(rows, key=repr))


WRONG_TREES = {
    "< for <=": toy(goes_left=strictly),
    "a float32 cast": reading(lambda value: value if value is None else float32(value)),
    "missing values read as zero": reading(lambda value: value or 0),
    "an overflowing midpoint": toy(
        threshold=lambda self, a, b: min((a + b) / 2, b) if a / 2 + b / 2 < b else a
    ),
    "a midpoint that rounds up": toy(threshold=lambda self, a, b: a / 2 + b / 2),
    "thresholds kept to six decimals": toy(
        threshold=lambda self, a, b: round(Toy.threshold(self, a, b), 6)
    ),
    "values rounded to whole numbers": reading(lambda value: value and round(value)),
    "an epsilon between values": toy(
        thresholds=lambda self, values: [
            self.threshold(a, b) for a, b in pairwise(values) if b - a > 1e-7
        ]
    ),
    "a skipped last candidate": toy(
        thresholds=lambda self, values: Toy.thresholds(self, values)[:-1]
    ),
    "a skipped first candidate": toy(
        thresholds=lambda self, values: Toy.thresholds(self, values)[1:]
    ),
    "a skipped last feature": toy(order=lambda self, count: Toy.order(self, max(1, count - 1))),
    "an epsilon on gain": toy(
        is_worthwhile=lambda self, left, right: (
            not 0 < self.gain(left, right) < 1e-9 and Toy.is_worthwhile(self, left, right)
        )
    ),
    "a stop at zero gain": toy(
        is_worthwhile=lambda self, *sides: self.gain(*sides) > 0 and Toy.is_worthwhile(self, *sides)
    ),
    "unweighted child impurity": toy(
        gain=lambda self, a, b: self.impurity(a + b) - (self.impurity(a) + self.impurity(b)) / 2
    ),
    "variance from uncentred sums": toy(impurity=uncentred),
    "Gini for entropy": toy(entropy=Toy.gini),
    "the error rate for Gini": toy(gini=lambda self, probabilities: 1 - max(probabilities)),
    "entropy in nats": toy(
        entropy=lambda self, probabilities: Toy.entropy(self, probabilities) * log(2)
    ),
    "a leaf limit off by one": toy(
        is_legal=lambda self, a, b: self.least_leaf == 1 or min(len(a), len(b)) > self.least_leaf
    ),
    "a leaf limit on one side only": toy(
        is_legal=lambda self, left, right: len(left) >= self.least_leaf
    ),
    "a leaf limit on weight": toy(
        is_legal=lambda self, *sides: (
            self.least_leaf == 1 or min(map(self.weight, sides)) >= self.least_leaf
        )
    ),
    "a leaf limit applied too late": toy(choose=too_late),
    "a split limit off by one": toy(
        stops=lambda self, cases, depth: (
            Toy.stops(self, cases, depth) or 2 < len(cases) == self.least_split
        )
    ),
    "a root of depth one": toy(stops=lambda self, cases, depth: Toy.stops(self, cases, depth + 1)),
    "a decrease not scaled by cover": toy(
        is_worthwhile=lambda self, a, b: self.gain(a, b) >= (self.least_decrease or -1)
    ),
    "weights ignored in splits": toy(
        gain=lambda self, a, b: Toy.gain(self, unweighted(a), unweighted(b))
    ),
    "weights ignored in leaves": toy(
        answer=lambda self, cases: Toy.answer(self, unweighted(cases))
    ),
    "the first label, not the commonest": toy(
        answer=lambda self, cases: (
            self.mean(cases) if self.criterion == "squared_error" else cases[0][1]
        )
    ),
    "missing values always on the right": toy(missing_sides=lambda self: [False]),
    "no split on missingness alone": toy(missing_alone=lambda self, feature: []),
    "one category against the rest": toy(
        subsets=lambda self, values: [
            one for one in Toy.subsets(self, values) if len(one) in (1, len(values) - 1)
        ]
    ),
    "new categories on the lighter side": toy(
        is_lighter=lambda self, test, a, b: Toy.is_lighter(self, test, b, a)
    ),
    "ties broken by global state": toy(
        best=lambda self, splits: Toy.best(self, SHARED.sample(splits, len(splits)))
    ),
    "answers in sorted order": check.Adapter(sorting_the_batch),
}


def swapped(stream, count, steps):
    order = list(range(count))
    for position in range(steps):
        other = stream.randrange(count)
        order[position], order[other] = order[other], order[position]
    return order


def one_too_many(self, cases):
    wider = Toy(self.criterion, self.max_features and self.max_features + 1, self.stream)
    wider.max_features = wider.max_features and min(wider.max_features, len(cases[0][0]))
    return wider.choose(cases)


def only(function, wrong):
    """A right backend, but for one of its fitting functions."""
    return evolve(toy(), **{function: getattr(wrong, function)})


WRONG_ENSEMBLES = {
    "sampling without replacement": toy(
        bag=lambda self, cases: self.stream.sample(cases, len(cases))
    ),
    "a last row that is never drawn": toy(
        bag=lambda self, cases: self.stream.choices(cases[:-1], k=len(cases))
    ),
    "repeats dropped from the bag": toy(
        bag=lambda self, cases: list(Counter(Toy.bag(self, cases)))
    ),
    "the same seed for every tree": toy(
        streams=classmethod(lambda _, seed, n: [random.Random(seed) for _ in range(n)])
    ),
    "a seed that is ignored": toy(
        streams=classmethod(lambda _, seed, count: Toy.streams(0, count))
    ),
    "shared random state": toy(streams=classmethod(lambda _, seed, count: [SHARED] * count)),
    "features drawn for each tree": toy(choose=for_the_tree),
    "no draw going on": toy(choose=only_those_drawn),
    "a shuffle that swaps with any item": toy(
        order=lambda self, count: swapped(self.stream, count, count)
    ),
    "a partial shuffle that swaps with any item": toy(
        order=lambda self, count: swapped(self.stream, count, self.max_features or 0)
    ),
    "one feature too many": toy(choose=one_too_many),
    "weights ignored in bags": toy(bag=lambda self, cases: Toy.bag(self, unweighted(cases))),
    "weights counted twice": toy(
        bag=lambda self, cases: self.stream.choices(cases, [w for *_, w in cases], k=len(cases))
    ),
    "forests that read missing values as zero": only(
        "fit_forest", WRONG_TREES["missing values read as zero"]
    ),
    "forests that try one category at a time": only(
        "fit_forest", WRONG_TREES["one category against the rest"]
    ),
    "boosting that ignores weights in splits": only(
        "fit_boosting", WRONG_TREES["weights ignored in splits"]
    ),
    "boosting with missing values on the right": only(
        "fit_boosting", WRONG_TREES["missing values always on the right"]
    ),
    "boosting that tries one category at a time": only(
        "fit_boosting", WRONG_TREES["one category against the rest"]
    ),
    "features not shuffled": toy(order=lambda self, count: list(range(count))),
    "trees summed": toy(combine=lambda self, answers: sum(answers)),
    "boosting from zero": toy(start=lambda self, cases: 0),
    "residuals without the learning rate": toy(
        residual=lambda self, target, steps, rate: target - sum(steps)
    ),
}


# A law that catches each, so that its test need not run the others.
CAUGHT_BY = {
    "neighbouring_values": ["< for <=", "a float32 cast", "a midpoint that rounds up"],
    "missing_values": [
        "missing values read as zero",
        "missing values always on the right",
        "no split on missingness alone",
    ],
    "huge_values": ["an overflowing midpoint"],
    "tiny_values": ["thresholds kept to six decimals", "an epsilon between values"],
    "monotone_transforms": ["values rounded to whole numbers"],
    "greedy_growth": [
        "a skipped last candidate",
        "a skipped first candidate",
        "a skipped last feature",
        "the first label, not the commonest",
    ],
    "tiny_targets": ["an epsilon on gain"],
    "interactions": ["a stop at zero gain"],
    "best_squared_error_stump": ["unweighted child impurity"],
    "offset_targets": ["variance from uncentred sums"],
    "best_entropy_stump": ["Gini for entropy"],
    "best_gini_stump": ["the error rate for Gini"],
    "min_impurity_decrease": ["entropy in nats", "a decrease not scaled by cover"],
    "min_samples_leaf": [
        "a leaf limit off by one",
        "a leaf limit on one side only",
        "a leaf limit applied too late",
    ],
    "limits_count_rows": ["a leaf limit on weight"],
    "min_samples_split": ["a split limit off by one"],
    "max_depth": ["a root of depth one"],
    "weights": ["weights ignored in splits", "weights ignored in leaves"],
    "categories": ["one category against the rest"],
    "a_new_category_goes_with_the_weight": ["new categories on the lighter side"],
    "fitting_again_changes_nothing": ["ties broken by global state"],
    "a_row_is_answered_alone": ["answers in sorted order"],
    "bags_are_n_draws_with_replacement": [
        "sampling without replacement",
        "a last row that is never drawn",
        "repeats dropped from the bag",
        "a seed that is ignored",
    ],
    "each_tree_has_its_own_bag": ["the same seed for every tree"],
    "the_key_decides_the_forest": ["shared random state"],
    "features_are_drawn_at_each_node": ["features drawn for each tree"],
    "further_features_are_drawn": ["no draw going on"],
    "features_are_drawn_evenly": ["a shuffle that swaps with any item", "features not shuffled"],
    "sets_of_features_are_drawn_evenly": ["a partial shuffle that swaps with any item"],
    "max_features_are_searched": ["one feature too many"],
    "bags_keep_the_weights": ["weights ignored in bags", "weights counted twice"],
    "forests_with_missing_values": ["forests that read missing values as zero"],
    "forests_with_categories": ["forests that try one category at a time"],
    "boosting_with_weights": ["boosting that ignores weights in splits"],
    "boosting_with_missing_values": ["boosting with missing values on the right"],
    "boosting_with_categories": ["boosting that tries one category at a time"],
    "a_forest_averages_its_trees": ["trees summed"],
    "rounds_fit_the_residuals": ["boosting from zero", "residuals without the learning rate"],
}

EVERYTHING = check.Supports(criteria=CRITERIA, limits=LIMITS, losses=LOSSES)


def altered(change):
    """purerf's own predictions, from parameters that `change` has misread."""

    def misreading(fit):
        def fit_and_predict(data, **parameters):
            return partial(rf.predict, fit(data, **parameters | change(data, parameters)))

        return fit_and_predict

    return check.Adapter(
        misreading(rf.fit_tree),
        fit_newton_boosting=misreading(rf.fit_newton_boosting),
        supports=EVERYTHING,
    )


def setting(**fixed):
    return altered(lambda data, given: fixed)


def scaling(name, factor):
    return altered(lambda data, given: {name: given[name] * factor})


def without_bounds(data, monotonic_cst, **parameters):
    """Each split keeps the order of its two sides, but hands no bounds down."""

    def grow(part, depth):
        stump = rf.fit_tree(part, monotonic_cst=monotonic_cst, max_depth=min(depth, 1)).root
        if isinstance(stump, rf.Leaf):
            return stump
        goes = [goes_left(stump.question, row) for row in part.rows]
        sides = ([at for at, left in enumerate(goes) if left is side] for side in (True, False))
        return rf.Branch(stump.question, *(grow(select_rows(part, s), depth - 1) for s in sides))

    tree = grow(data, parameters.get("max_depth", 9))
    return lambda rows: [leaf_for(tree, row).value[0] for row in rows]


class SafePoisson(PoissonLoss):
    def hessian(self, target, prediction):
        return 2 * prediction


class ExpectedGamma(GammaLoss):
    def hessian(self, target, prediction):
        return 1.0


class UnrenewedAbsolute(AbsoluteLoss):
    renews_leaves = False


class FlatLogLoss(LogLoss):
    def hessian(self, target, prediction):
        return 1.0


def dropping(name):
    def fit(data, **parameters):
        changed = {"weights": (1,) * len(data.rows)} if name == "weights" else {}
        if name == "missing":
            changed["rows"] = tuple(tuple(value or 0 for value in row) for row in data.rows)
        return partial(rf.predict, rf.fit_newton_boosting(evolve(data, **changed), **parameters))

    return check.Adapter(fit_newton_boosting=fit, supports=EVERYTHING)


# By the law that catches each, with a number after it if there are several.
WRONG_OPTIONS = {
    "absolute_error": setting(criterion="squared_error"),
    "poisson_deviance": setting(criterion="squared_error"),
    "best_first_growth": altered(lambda _, given: {"max_leaf_nodes": given["max_leaf_nodes"] + 1}),
    "best_first_growth 2": altered(lambda data, given: {"max_depth": 2}),
    "min_weight_fraction_leaf": scaling("min_weight_fraction_leaf", 0.5),
    "class_weights_are_row_weights": setting(class_weight=None),
    "monotone_constraints": setting(monotonic_cst=None),
    "monotone_constraints 2": check.Adapter(without_bounds, supports=EVERYTHING),
    "monotone_constraints 3": setting(max_depth=0),
    "newton_squared_error": setting(reg_lambda=1),
    "newton_log_loss": setting(loss=FlatLogLoss()),
    "newton_absolute_error": setting(loss=UnrenewedAbsolute()),
    "newton_quantile": setting(alpha=0.1),
    "newton_huber": setting(huber_delta=1.0),
    "newton_poisson": setting(loss=SafePoisson()),
    "newton_gamma": setting(loss=ExpectedGamma()),
    "newton_tweedie": setting(tweedie_variance_power=1.2),
    "newton_with_weights": dropping("weights"),
    "newton_with_missing_values": dropping("missing"),
    "newton_reg_lambda": scaling("reg_lambda", 2),
    "newton_reg_alpha": scaling("reg_alpha", 0.5),
    "newton_min_split_gain": scaling("min_split_gain", 2),
    "newton_min_child_weight": setting(min_child_weight=0, min_samples_leaf=2),
    "newton_best_first_growth": setting(max_leaf_nodes=None, max_depth=2),
    "newton_monotone_constraints": setting(monotonic_cst=None),
    "many_newton_rows": altered(lambda data, given: {"reg_lambda": len(data.rows) // 256}),
    "newton_max_bins": setting(max_bins=None),
    "newton_max_bins 2": setting(max_bins=2),
}


def seeded_ties(self, splits):
    return Toy.best(self, random.Random(len(splits)).sample(splits, len(splits)))


RIGHT = {
    "plain floats": toy(),
    "the last of a tie, lower thresholds, the larger label": toy(
        best=lambda self, splits: Toy.best(self, splits[::-1]),
        threshold=lambda self, below, above: below,
        answer=lambda self, cases: (
            self.mean(cases)
            if self.criterion == "squared_error"
            else max(
                sorted(self.probabilities(cases), reverse=True), key=self.probabilities(cases).get
            )
        ),
    ),
    "shuffled ties, `<` the upper value, one stream for all trees": toy(
        best=seeded_ties,
        threshold=lambda self, below, above: above,
        goes_left=strictly,
        streams=classmethod(lambda _, seed, count: [random.Random(seed)] * count),
    ),
}
