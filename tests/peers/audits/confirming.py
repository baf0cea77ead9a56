"""Have a library itself confirm a fault that the audit found, using only the finding's place."""

import lightgbm
import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.class_weight import compute_sample_weight

from tests.peers.audits.tuned import real_table


def table_of(arguments):
    rows, targets = real_table(arguments["classes"], arguments["gaps"], arguments["categories"])
    weights = 1.0 if arguments.get("weights") is None else arguments["weights"]
    return rows, targets, np.resize(weights, len(rows))


def scores_before(booster, tree, rows, targets, weights):
    """The first round starts from the base score, which is the prediction at a rate of nearly 0."""
    rounds = tree // booster.num_model_per_iteration()
    if not rounds:
        parameters = booster.params | {"learning_rate": 1e-30, "num_iterations": 1}
        booster = lightgbm.train(parameters, lightgbm.Dataset(rows, targets, weight=weights))
    return booster.predict(rows, raw_score=True, num_iteration=max(rounds, 1))


def as_regression(model, targets, weights, scores, turn):
    """Targets and weights whose squared error has the gradients and hessians of log loss."""
    if scores.ndim == 1:
        chances, is_class, factor = expit(scores), targets == 1, 1
        positive = getattr(model, "scale_pos_weight", 1)
        if getattr(model, "is_unbalance", False):
            positive = np.mean(~is_class) / np.mean(is_class)
            weights = weights * max(1, 1 / positive)
        weights = weights * np.where(is_class, positive, 1)
    elif model.objective == "multiclassova":
        chances, is_class, factor = expit(scores[:, turn]), targets == turn, 1
    else:
        chances, is_class = softmax(scores, axis=1)[:, turn], targets == turn
        factor = scores.shape[1] / (scores.shape[1] - 1)
    hessians = factor * chances * (1 - chances)
    return (is_class - chances) / hessians, weights * hessians


def lightgbm_makes_the_split_at_a_root(model, arguments, finding):
    """Give LightGBM the finding's rows alone, and only the feature that it had dropped."""
    (rows, targets, weights), booster = table_of(arguments), model.booster_
    if arguments["classes"]:
        weights = weights * compute_sample_weight(model.class_weight, targets)
    scores = scores_before(booster, finding.tree, rows, targets, weights)
    names = booster.feature_name()
    feature = next(at for at, name in enumerate(names) if finding.better.startswith(f"{name} "))
    parameters = booster.params | {"num_leaves": 2, "num_iterations": 1, "subsample_freq": 0}
    parameters |= {"colsample_bytree": 1, "feature_fraction_bynode": 1, "feature_pre_filter": False}
    parameters |= {"interaction_constraints": [[feature]]}
    if arguments["classes"]:  # LightGBM would not train on rows that are all of one class.
        turn = finding.tree % booster.num_model_per_iteration()
        targets, weights = as_regression(model, targets, weights, scores, turn)
        parameters |= {"objective": "regression", "num_class": 1, "metric": "l2"}
        scores = np.zeros(len(rows))
    whole = lightgbm.Dataset(rows, targets, weight=weights, init_score=scores, params=parameters)
    root = lightgbm.train(parameters, whole.subset(finding.rows)).dump_model()["tree_info"][0]
    gain = root["tree_structure"].get("split_gain", -np.inf) + model.min_split_gain
    if "monotone_constraints" in arguments:  # A root has no bounds, so its gain is another.
        return gain > 0
    return gain >= 0.999 * finding.better_gain > 0.999 * finding.chosen_gain


def a_prediction_moves_the_wrong_way(model, arguments, finding):
    """Move each constrained feature through all its values, in every row of the table."""
    rows = table_of(arguments)[0]
    directions = arguments.get("monotonic_cst") or arguments["monotone_constraints"]
    for name, direction in zip(rows, directions):
        if direction:
            values = np.unique(rows[name].dropna())
            varied = rows.loc[rows.index.repeat(len(values))].assign(
                **{name: np.tile(values, len(rows))}
            )
            if (direction * np.diff(model.predict(varied).reshape(len(rows), -1)) < -1e-6).any():
                return True
    return False


def an_unlimited_tree_has_an_impure_leaf(model, arguments, finding):
    """scikit-learn stopped at a node that none of its limits kept it from splitting."""
    member, rows = model.estimators_[finding.tree], table_of(arguments)[0].iloc[list(finding.rows)]
    limits = "max_leaf_nodes ccp_alpha min_impurity_decrease min_weight_fraction_leaf monotonic_cst"
    is_unlimited = not any(getattr(member, name) for name in limits.split())
    is_unlimited &= member.min_samples_leaf == 1 and len(finding.path) != member.max_depth
    is_impure = member.tree_.impurity[finding.node] > 1e-9
    return is_unlimited and is_impure and len(rows.drop_duplicates()) >= member.min_samples_split


CONFIRMATIONS = {
    "dropped-feature": lightgbm_makes_the_split_at_a_root,
    "crossed-bound": a_prediction_moves_the_wrong_way,
    "precision-loss": an_unlimited_tree_has_an_impure_leaf,
    "untried-missing-split": an_unlimited_tree_has_an_impure_leaf,
}
