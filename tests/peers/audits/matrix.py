"""Configurations in the styles of tutorials, competitions and tuners' output.

Each row is a heading for the manual, a kind of estimator, a number of classes, and parameters.
The rounds are cut short to keep the tests quick. Every table has missing values and categories
wherever the estimator takes them.
"""

from sklearn.tree import DecisionTreeClassifier

RISING = [0, 0, 1, 1, 0, 0, -1, 0, 0, 0]
FALLING = [-1, -1, 0, 0, 0, 0, 0, -1, 0, 0]

XGBOOST = [
    ("Defaults", 0, {}),
    ("Defaults", 2, {}),
    ("Defaults", 3, {}),
    ("Sampled rows", 0, {"subsample": 0.8, "colsample_bytree": 0.8, "learning_rate": 0.05}),
    ("Sampled rows", 2, {"subsample": 0.7, "min_child_weight": 5, "gamma": 0.1, "max_depth": 4}),
    ("Sampled rows", 3, {"subsample": 0.9, "colsample_bytree": 0.6, "random_state": 42}),
    ("Sampled rows", 0, {"subsample": 0.75, "tree_method": "exact", "categories": False}),
    ("Sampled features", 2, {"colsample_bylevel": 0.7, "subsample": 0.8}),
    ("Sampled features", 0, {"colsample_bynode": 0.5, "colsample_bytree": 0.9, "max_depth": 4}),
    ("Sampled features", 2, {"num_parallel_tree": 3, "subsample": 0.8, "colsample_bynode": 0.8}),
    (
        "Penalties",
        2,
        {
            "learning_rate": 0.0371264917,
            "reg_lambda": 0.004182736,
            "reg_alpha": 0.6142973,
            "subsample": 0.6481923,
            "colsample_bytree": 0.8812764,
            "gamma": 1.8e-5,
        },
    ),
    ("Penalties", 0, {"reg_alpha": 10, "reg_lambda": 50, "gamma": 2000, "max_depth": 5}),
    ("Penalties", 2, {"gamma": 2, "tree_method": "exact", "categories": False}),
    ("Penalties", 2, {"max_delta_step": 1, "min_child_weight": 3}),
    ("Bins", 0, {"max_bin": 32, "max_depth": 4}),
    ("Bins", 2, {"tree_method": "approx", "max_bin": 64, "subsample": 0.9}),
    ("Best-first growth", 0, {"grow_policy": "lossguide", "max_leaves": 15, "max_depth": 0}),
    ("Best-first growth", 2, {"max_leaves": 7}),
    ("Categories", 0, {"max_cat_to_onehot": 16, "max_depth": 4}),
    ("Categories", 3, {"max_cat_to_onehot": 1, "max_cat_threshold": 4}),
    ("Weights", 2, {"scale_pos_weight": 0.594}),
    ("Weights", 3, {"weights": [1, 0.5, 2.25]}),
    ("Other losses", 0, {"objective": "count:poisson", "max_depth": 4}),
    ("Other losses", 0, {"objective": "reg:gamma", "max_depth": 4}),
    ("Other losses", 0, {"objective": "reg:tweedie", "tweedie_variance_power": 1.2}),
    ("Other losses", 0, {"objective": "reg:absoluteerror", "max_depth": 4}),
    ("Other losses", 0, {"objective": "reg:quantileerror", "quantile_alpha": 0.9, "max_depth": 3}),
    ("Other losses", 0, {"objective": "reg:pseudohubererror", "huber_slope": 300, "max_depth": 3}),
    ("Constraints", 0, {"monotone_constraints": tuple(RISING), "max_depth": 4}),
    ("Constraints", 2, {"monotone_constraints": tuple(FALLING), "reg_alpha": 0.5}),
    ("Constraints", 0, {"interaction_constraints": "[[0, 2, 8], [2, 3]]", "max_depth": 4}),
]
LIGHTGBM = [
    ("Defaults", 0, {}),
    ("Defaults", 2, {}),
    ("Defaults", 3, {}),
    ("Sampled rows", 2, {"subsample": 0.8, "subsample_freq": 5, "colsample_bytree": 0.9}),
    ("Sampled rows", 0, {"subsample": 0.7, "subsample_freq": 1, "learning_rate": 0.01}),
    ("Sampled rows", 3, {"subsample": 0.9, "subsample_freq": 2, "min_child_samples": 10}),
    ("Sampled rows", 2, {"neg_bagging_fraction": 0.5, "subsample_freq": 1}),
    ("Sampled features", 0, {"colsample_bytree": 0.3, "random_state": 2018}),
    ("Sampled features", 2, {"feature_fraction_bynode": 0.6}),
    (
        "Penalties",
        2,
        {
            "learning_rate": 0.0734918236,
            "reg_alpha": 2.1937465e-5,
            "reg_lambda": 3.8127364,
            "num_leaves": 147,
            "colsample_bytree": 0.7291836,
            "subsample": 0.8617243,
            "subsample_freq": 4,
            "min_child_samples": 37,
        },
    ),
    ("Penalties", 0, {"reg_alpha": 0.1, "reg_lambda": 0.1, "min_split_gain": 0.02}),
    ("Penalties", 2, {"max_delta_step": 0.7, "min_child_weight": 2}),
    ("Bins", 0, {"max_bin": 63, "min_data_in_bin": 5}),
    ("Bins", 0, {"subsample_for_bin": 100}),
    ("Best-first growth", 0, {"num_leaves": 7, "min_child_samples": 5}),
    ("Best-first growth", 2, {"num_leaves": 6, "max_depth": 3}),
    ("Categories", 0, {"min_data_per_group": 10, "cat_smooth": 5, "cat_l2": 1}),
    ("Categories", 2, {"max_cat_to_onehot": 16}),
    ("Weights", 2, {"is_unbalance": True}),
    ("Weights", 2, {"scale_pos_weight": 3}),
    ("Weights", 3, {"class_weight": "balanced"}),
    ("Weights", 0, {"weights": [1, 0.5, 2.25]}),
    *(
        ("Other losses", 0, {"objective": name})
        for name in ("regression_l1", "poisson", "gamma", "tweedie", "fair")
    ),
    ("Other losses", 0, {"objective": "quantile", "alpha": 0.05}),
    ("Other losses", 0, {"objective": "huber", "alpha": 30}),
    ("Other losses", 3, {"objective": "multiclassova"}),
    ("Constraints", 0, {"monotone_constraints": RISING}),
    ("Constraints", 0, {"interaction_constraints": [[0, 2, 8], [2, 3]]}),
]
HISTOGRAM = [
    ("Defaults", 0, {}),
    ("Defaults", 2, {}),
    ("Defaults", 3, {}),
    ("Sampled rows", 2, {"early_stopping": True, "validation_fraction": 0.2}),
    ("Sampled features", 0, {"max_features": 0.5}),
    ("Penalties", 2, {"l2_regularization": 1.5, "learning_rate": 0.05}),
    ("Bins", 0, {"max_bins": 32}),
    ("Best-first growth", 0, {"max_leaf_nodes": 8, "min_samples_leaf": 5}),
    ("Categories", 0, {"min_samples_leaf": 10, "max_depth": 4}),
    ("Weights", 2, {"class_weight": "balanced"}),
    ("Other losses", 0, {"loss": "poisson"}),
    ("Other losses", 0, {"loss": "gamma"}),
    ("Other losses", 0, {"loss": "absolute_error"}),
    ("Other losses", 0, {"loss": "quantile", "quantile": 0.95}),
    ("Constraints", 0, {"monotonic_cst": RISING}),
    ("Constraints", 2, {"interaction_cst": "pairwise"}),
]
BOOSTING = [
    ("Defaults", 0, {}),
    ("Defaults", 3, {}),
    ("Sampled rows", 2, {"subsample": 0.5, "learning_rate": 0.2}),
    ("Sampled rows", 0, {"n_iter_no_change": 5, "subsample": 0.8}),
    ("Sampled features", 2, {"max_features": "sqrt", "min_samples_leaf": 15}),
    ("Penalties", 0, {"ccp_alpha": 30, "max_depth": 4}),
    ("Best-first growth", 2, {"max_leaf_nodes": 4, "max_depth": None, "min_samples_split": 5}),
    ("Weights", 2, {"weights": [1, 0, 3]}),
    ("Other losses", 0, {"loss": "huber", "max_features": "sqrt", "max_depth": 4}),
    ("Other losses", 0, {"loss": "quantile", "alpha": 0.05, "min_samples_leaf": 9}),
    ("Other losses", 0, {"loss": "absolute_error"}),
]
TREES = [
    ("Defaults", "tree", 2, {}),
    ("Defaults", "forest", 0, {}),
    ("Defaults", "extra", 3, {"gaps": False}),
    ("Defaults", "adaboost", 3, {"n_estimators": 20}),
    ("Sampled rows", "forest", 2, {"max_samples": 0.5, "min_samples_leaf": 3}),
    ("Sampled rows", "bagging", 0, {"max_samples": 0.5, "bootstrap": False}),
    ("Sampled features", "forest", 3, {"max_features": "log2", "criterion": "entropy"}),
    ("Sampled features", "bagging", 2, {"max_features": 0.5, "bootstrap_features": True}),
    ("Sampled features", "extra", 0, {"max_features": 0.3, "min_samples_leaf": 5}),
    ("Penalties", "tree", 2, {"ccp_alpha": 0.005}),
    ("Penalties", "forest", 0, {"min_impurity_decrease": 20, "min_weight_fraction_leaf": 0.02}),
    ("Best-first growth", "tree", 0, {"max_leaf_nodes": 20}),
    ("Best-first growth", "forest", 2, {"max_leaf_nodes": 16}),
    ("Weights", "tree", 2, {"class_weight": {0: 5, 1: 1}, "max_depth": 5}),
    ("Weights", "forest", 3, {"class_weight": "balanced"}),
    ("Weights", "forest", 2, {"class_weight": "balanced_subsample"}),
    (
        "Weights",
        "adaboost",
        2,
        {"estimator": DecisionTreeClassifier(max_depth=2), "weights": [1, 2]},
    ),
    ("Other losses", "tree", 0, {"criterion": "poisson", "max_depth": 5}),
    (
        "Other losses",
        "tree",
        0,
        {"criterion": "absolute_error", "max_depth": 4, "categories": False},
    ),
    (
        "Constraints",
        "forest",
        0,
        {"monotonic_cst": RISING[:8], "categories": False, "max_depth": 6},
    ),
]

MATRIX = [
    *((heading, "xgboost", *rest) for heading, *rest in XGBOOST),
    *((heading, "lightgbm", *rest) for heading, *rest in LIGHTGBM),
    *((heading, "histogram", *rest) for heading, *rest in HISTOGRAM),
    *((heading, "boosting", *rest) for heading, *rest in BOOSTING),
    *TREES,
]
