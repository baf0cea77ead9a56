"""Every library's learners, with parameters as a tuner would draw them."""

import warnings

import numpy as np
from attrs import evolve, frozen

import purerf as rf
from tests.peers.attack.tables import CATEGORICAL, one_of
from tests.peers.fitted import estimator

OWN = {
    "purerf tree": rf.fit_tree,
    "purerf forest": rf.fit_forest,
    "purerf extra": rf.fit_extra_trees,
    "purerf boosting": rf.fit_gradient_boosting,
    "purerf newton": rf.fit_newton_boosting,
    "purerf adaboost": rf.fit_adaboost,
}

_TREE = {
    "max_depth": [2, 3, 4, 6],
    "min_samples_leaf": [1, 2, 5, 12],
    "min_samples_split": [2, 10, 40],
    "max_leaf_nodes": [4, 8, 20],
    "min_impurity_decrease": [0.0, 0.002, 0.02],
    "ccp_alpha": [0.001, 0.005, 0.03],
}
_FOREST = _TREE | {"max_features": [1, 2, 3, 5], "max_samples": [0.3, 0.6, 0.9]}
_RATES = [0.05, 0.1, 0.3, 0.1234567]
_SAMPLED = {"learning_rate": _RATES, "subsample": [0.5, 0.8, 1.0]}
_PENALTIES = {"reg_lambda": [0.0, 1.0, 20.0], "reg_alpha": [0.0, 0.5, 5.0]}
_NEWTON = _SAMPLED | _PENALTIES | {"colsample_bytree": [0.4, 0.8, 1.0], "max_depth": [2, 3, 5]}

# For each learner, the values that each parameter may have.
SPACES = {
    "tree": _TREE | {"criterion": None},
    "forest": _FOREST,
    "extra": _TREE | {"max_features": [1, 2, 3, 5]},
    "bagging": {"max_samples": [0.3, 0.6, 1.0], "max_features": [0.4, 0.8, 1.0]},
    "boosting": _TREE | _SAMPLED | {"loss": ["squared_error", "absolute_error", "huber"]},
    "adaboost": {"learning_rate": [0.3, 0.6, 1.0]},
    "newton": _NEWTON | {"min_child_weight": [0.0, 1.0, 8.0], "max_bins": [8, 32, 255]},
    "histogram": {
        "learning_rate": _RATES,
        "max_leaf_nodes": [4, 8, 31],
        "min_samples_leaf": [3, 8, 20],
        "l2_regularization": [0.0, 1.0, 20.0],
        "max_bins": [8, 32, 255],
        "max_features": [0.4, 0.8, 1.0],
        "loss": ["squared_error", "absolute_error"],
    },
    "xgboost": _NEWTON
    | {
        "tree_method": ["hist", "hist", "approx", "exact"],
        "min_child_weight": [0.0, 1.0, 8.0],
        "gamma": [0.0, 0.5, 5.0],
        "max_bin": [8, 32, 256],
        "colsample_bynode": [0.5, 1.0],
    },
    "lightgbm": _NEWTON
    | {
        "num_leaves": [4, 8, 31],
        "min_child_samples": [3, 8, 20, 45],
        "min_split_gain": [0.0, 0.5, 5.0],
        "max_bin": [8, 32, 255],
        "objective": ["regression", "l1", "huber"],
    },
}


@frozen
class Learner:
    name: str
    parameters: dict

    @property
    def kind(self):
        return self.name.removeprefix("purerf ")

    def choices(self, table):
        """The values that each parameter may have on this table."""
        space = dict(SPACES[self.kind])
        if "criterion" in space:
            space["criterion"] = (
                ["gini", "entropy"] if table.classes else ["squared_error", "absolute_error"]
            )
        if table.classes:
            space = {name: one for name, one in space.items() if name not in ("loss", "objective")}
        if "tree_method" in space and table.has_gaps:
            space["tree_method"] = ["hist", "approx"]
        return space

    def changed(self, **parameters):
        return evolve(self, parameters=self.parameters | parameters)

    def fit(self, table, **fit_parameters):
        parameters = dict(self.parameters)
        if self.name in OWN:
            return OWN[self.name](table.data, rf.Key(parameters.pop("random_state")), **parameters)
        if table.has_gaps and self.name == "xgboost":
            parameters |= {"enable_categorical": True, "feature_types": [*"qqqqc"]}
        elif table.has_gaps and self.name == "histogram":
            parameters["categorical_features"] = [CATEGORICAL]
        elif table.has_gaps and self.name == "lightgbm":
            fit_parameters["categorical_feature"] = [CATEGORICAL]
        if self.name == "lightgbm":
            parameters.setdefault("subsample_freq", 1)
        if parameters.get("tree_method") == "exact":
            parameters.pop("colsample_bynode", None)
        if self.name == "histogram":
            parameters["max_iter"] = parameters.pop("n_estimators")
        with warnings.catch_warnings(action="ignore"):
            model = estimator(self.name, table.classes, **parameters)
            return model.fit(
                table.rows, table.targets, sample_weight=table.weights, **fit_parameters
            )


def learner(random, table):
    names = [*OWN, "tree", "forest", "extra", "bagging", "boosting", "histogram", "adaboost"]
    names += ["xgboost", "lightgbm"] * 4
    if table.has_gaps:
        names = [name for name in names if name not in ("boosting", "adaboost")]
    if not table.classes:
        names = [name for name in names if "adaboost" not in name]
    chosen = Learner(one_of(random, *names), {"random_state": int(random.integers(10_000))})
    if chosen.kind != "tree":
        chosen = chosen.changed(n_estimators=int(random.integers(3, 11)))
    drawn = {name: one_of(random, *values) for name, values in chosen.choices(table).items()}
    return chosen.changed(**{name: one for name, one in drawn.items() if random.random() < 0.3})


def outputs(fitted, table):
    """The predictions for a table's rows, or for classes their probabilities."""
    if isinstance(fitted, rf.Model):
        return np.array(
            (rf.predict_proba if table.classes else rf.predict)(fitted, table.data.rows)
        )
    with warnings.catch_warnings(action="ignore"):
        return fitted.predict_proba(table.rows) if table.classes else fitted.predict(table.rows)
