"""What to use in place of a parameter that purerf does not have."""

from collections.abc import Collection

# Other libraries' names for parameters that purerf has.
_SYNONYMS = {
    "eta": "learning_rate",
    "gamma": "min_split_gain",
    "l2_regularization": "reg_lambda",
    "max_bin": "max_bins",
    "max_iter": "n_estimators",
    "max_leaves": "max_leaf_nodes",
    "min_child_samples": "min_samples_leaf",
    "monotone_constraints": "monotonic_cst",
    "n_trees": "n_estimators",
    "num_leaves": "max_leaf_nodes",
    "objective": "loss",
}
_ADVICE = {
    ("random_state", "seed"): "randomness comes from key=purerf.Key(seed)",
    ("sample_weight", "weights"): "row weights go in the data, as in classification(weights=...)",
    ("n_jobs",): "a forest takes an executor=, such as a ProcessPoolExecutor",
    ("oob_score",): "use purerf.out_of_bag(forest, data) after fitting",
    ("n_estimators",): "it is for forests and boosting",
    ("bootstrap", "max_samples", "voting"): "it is for forests",
    ("learning_rate", "subsample", "loss"): "it is for boosting",
    ("reg_lambda", "reg_alpha", "min_split_gain", "min_child_weight", "max_bins"): (
        "it is for fit_newton_boosting"
    ),
}


def hint_for(name: str, known: Collection[str]) -> str:
    """The end of the message about an unknown parameter.

    >>> from purerf.api.hints import hint_for
    >>> hint_for("max_dept", ["max_depth"]), hint_for("eta", [])
    ('; did you mean max_depth?', '; its name here is learning_rate')
    """
    from difflib import get_close_matches  # Only a mistake needs it.

    for names, advice in _ADVICE.items():
        if name in names:
            return f"; {advice}"
    if name in _SYNONYMS:
        return f"; its name here is {_SYNONYMS[name]}"
    return "".join(f"; did you mean {near}?" for near in get_close_matches(name, known, 1))
