"""A seeded random search over each library's usual parameters, as a tuner would make."""

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeClassifier

SPLITS_CATEGORIES = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10)
KINDS = ["xgboost", "lightgbm"] * 3 + ["histogram", "boosting", "tree", "forest"] * 2
KINDS += ["extra", "bagging", "adaboost"]


class Tuner:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def one_of(self, *options):
        return options[self.random.integers(len(options))]

    def whole(self, low, high):
        return int(self.random.integers(low, high + 1))

    def uniform(self, low, high):
        return float(self.random.uniform(low, high))

    def log_uniform(self, low, high):
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def some(self, chance, **parameters):
        return {name: value for name, value in parameters.items() if self.random.random() < chance}

    def directions(self, categories):
        return [self.one_of(-1, 0, 0, 1) for _ in range(8)] + [0, 0] * categories

    def class_weight(self, classes, *more):
        return self.one_of("balanced", {0: self.uniform(0.3, 4), 1: 2}, *more) if classes else None


def configuration(seed):
    """The arguments of `trained`."""
    tuner, kind = Tuner(seed), KINDS[seed % len(KINDS)]
    classes = tuner.one_of(2, 3) if kind == "adaboost" else tuner.one_of(0, 0, 2, 2, 3)
    gaps = kind not in ("boosting", "adaboost") and tuner.one_of(True, False)
    takes_categories = kind in ("xgboost", "lightgbm", "histogram") or (
        SPLITS_CATEGORIES and kind in ("tree", "forest") and classes < 3
    )
    categories = takes_categories and tuner.one_of(True, False)
    weights = tuner.one_of(None, None, None, [1, 2, 0, 3, 1], tuner.random.uniform(0.2, 3, 97))
    parameters = SPACES[kind](tuner, classes, categories) | {"random_state": tuner.whole(0, 9999)}
    parameters = {name: value for name, value in parameters.items() if value is not None}
    table = {"classes": classes, "gaps": gaps, "categories": categories, "weights": weights}
    return {"kind": kind} | table | parameters


def xgboost(tuner, classes, categories):
    losses = [
        *({"objective": name} for name in ("count:poisson", "reg:gamma", "reg:absoluteerror")),
        {"objective": "reg:tweedie", "tweedie_variance_power": tuner.uniform(1.1, 1.9)},
        {"objective": "reg:quantileerror", "quantile_alpha": tuner.one_of(0.1, 0.5, 0.83)},
        {"objective": "reg:pseudohubererror", "huber_slope": 200},
    ]
    method = tuner.one_of("hist", "hist", "hist", "approx", "hist" if categories else "exact")
    loss = tuner.one_of({}, tuner.one_of(*losses)) if not classes else {}
    renews = loss.get("objective") in ("reg:absoluteerror", "reg:quantileerror")
    if renews and method == "exact":  # That is among the known deviations.
        method = "hist"
    is_plain = method != "exact"
    return (
        {"n_estimators": tuner.whole(2, 8), "tree_method": method, "max_depth": tuner.whole(2, 7)}
        | loss
        | tuner.some(
            0.6,
            learning_rate=tuner.log_uniform(0.01, 0.5),
            subsample=tuner.uniform(0.5, 1),
            colsample_bytree=tuner.uniform(0.4, 1),
            reg_lambda=tuner.log_uniform(1e-3, 10),
            reg_alpha=tuner.log_uniform(1e-3, 5),
            gamma=tuner.log_uniform(1e-3, 2),
            min_child_weight=tuner.whole(1, 8),
        )
        | tuner.some(
            0.15,
            colsample_bylevel=tuner.uniform(0.5, 1),
            colsample_bynode=tuner.uniform(0.5, 1) if is_plain else None,
            max_bin=tuner.one_of(16, 64, 512),
            max_leaves=tuner.whole(3, 12) if is_plain else None,
            grow_policy="lossguide" if is_plain else None,
            max_delta_step=tuner.uniform(0.5, 3),
            scale_pos_weight=tuner.uniform(0.3, 5) if classes == 2 else None,
            monotone_constraints=tuple(tuner.directions(categories)),
            max_cat_to_onehot=tuner.one_of(1, 12),
            num_parallel_tree=2 if method == "hist" and not renews else None,
        )
    )


def lightgbm(tuner, classes, categories):
    losses = [
        *({"objective": name} for name in ("poisson", "gamma", "l1", "fair")),
        {"objective": "tweedie", "tweedie_variance_power": tuner.uniform(1.1, 1.9)},
        {"objective": "quantile", "alpha": tuner.one_of(0.1, 0.5, 0.83)},
        {"objective": "huber", "alpha": 40},
    ]
    loss = tuner.one_of({}, tuner.one_of(*losses)) if not classes else {}
    renews = loss.get("objective") in ("l1", "quantile")
    return (
        {"n_estimators": tuner.whole(2, 8), "num_leaves": tuner.whole(3, 40)}
        | loss
        | tuner.some(
            0.6,
            learning_rate=tuner.log_uniform(0.01, 0.5),
            subsample=tuner.uniform(0.5, 1),
            subsample_freq=tuner.whole(1, 3),
            colsample_bytree=tuner.uniform(0.4, 1),
            min_child_samples=tuner.whole(2, 40),
            reg_lambda=tuner.log_uniform(1e-6, 10),
            reg_alpha=tuner.log_uniform(1e-6, 5),
            min_data_per_group=tuner.whole(5, 50),
        )
        | tuner.some(
            0.15,
            max_depth=tuner.whole(2, 8),
            min_split_gain=tuner.log_uniform(1e-3, 3),
            min_child_weight=tuner.log_uniform(1e-3, 5),
            max_bin=tuner.one_of(15, 63, 511),
            feature_fraction_bynode=tuner.uniform(0.5, 1),
            max_delta_step=tuner.uniform(0.5, 3),
            cat_smooth=tuner.uniform(1, 20),
            cat_l2=tuner.uniform(0, 20),
            class_weight=tuner.class_weight(classes),
            monotone_constraints=None if renews else tuner.directions(categories),
            **tuner.one_of({"is_unbalance": True}, {"scale_pos_weight": 2.5})
            if classes == 2
            else {},
        )
    )


def histogram(tuner, classes, categories):
    losses = [{"loss": name} for name in ("poisson", "gamma", "absolute_error")]
    losses.append({"loss": "quantile", "quantile": tuner.one_of(0.1, 0.5, 0.83)})
    return (
        {"max_iter": tuner.whole(2, 8)}
        | (tuner.one_of({}, tuner.one_of(*losses)) if not classes else {})
        | tuner.some(
            0.5,
            learning_rate=tuner.log_uniform(0.01, 0.5),
            max_leaf_nodes=tuner.whole(3, 40),
            min_samples_leaf=tuner.whole(2, 40),
            l2_regularization=tuner.log_uniform(1e-3, 10),
        )
        | tuner.some(
            0.2,
            max_depth=tuner.whole(2, 6),
            max_bins=tuner.one_of(16, 64),
            max_features=tuner.uniform(0.3, 1),
            early_stopping=True,
            class_weight=tuner.class_weight(classes),
            monotonic_cst=tuner.directions(categories) if classes < 3 else None,
        )
    )


def limits(tuner):
    return tuner.some(
        0.25,
        max_depth=tuner.whole(2, 8),
        min_samples_leaf=tuner.one_of(2, 5, 0.03),
        min_samples_split=tuner.one_of(5, 20, 0.1),
        min_weight_fraction_leaf=tuner.one_of(0.01, 0.05),
        max_features=tuner.one_of("sqrt", "log2", 0.7),
        max_leaf_nodes=tuner.whole(3, 20),
        min_impurity_decrease=tuner.log_uniform(1e-4, 1e-2),
        ccp_alpha=tuner.log_uniform(1e-4, 2e-2),
    )


def tree(tuner, classes, categories):
    criteria = ["squared_error", "poisson", "squared_error" if categories else "absolute_error"]
    return (
        {"criterion": tuner.one_of(*(["gini", "entropy"] if classes else criteria))}
        | limits(tuner)
        | tuner.some(
            0.2,
            class_weight=tuner.class_weight(classes),
            monotonic_cst=tuner.directions(categories) if classes < 3 else None,
        )
    )


def forest(tuner, classes, categories):
    bags = tuner.one_of({}, {"bootstrap": False}, {"bootstrap": True, "max_samples": 0.7})
    class_weight = tuner.some(0.2, class_weight=tuner.class_weight(classes, "balanced_subsample"))
    return {"n_estimators": 3} | tree(tuner, classes, categories) | bags | class_weight


def boosting(tuner, classes, categories):
    losses = ["squared_error", "absolute_error", "huber", "quantile"]
    return (
        {"n_estimators": tuner.whole(2, 8), "learning_rate": tuner.log_uniform(0.01, 1)}
        | ({} if classes else {"loss": tuner.one_of(*losses), "alpha": tuner.one_of(0.1, 0.9)})
        | limits(tuner)
        | tuner.some(0.4, subsample=tuner.uniform(0.4, 1), n_iter_no_change=3)
    )


def bagging(tuner, classes, categories):
    return (
        {"n_estimators": 3}
        | tuner.some(0.4, max_features=0.6, bootstrap_features=True)
        | tuner.one_of({}, {"max_samples": 0.6}, {"max_samples": 0.4, "bootstrap": False})
    )


def adaboost(tuner, classes, categories):
    member = DecisionTreeClassifier(max_depth=tuner.whole(1, 3))
    rate = tuner.uniform(0.1, 1.5)
    return {"n_estimators": tuner.whole(5, 20), "learning_rate": rate, "estimator": member}


SPACES = {
    "extra": forest,
    **{space.__name__: space for space in (xgboost, lightgbm, histogram, tree, forest)},
    **{space.__name__: space for space in (boosting, bagging, adaboost)},
}
