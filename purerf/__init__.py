"""purerf: decision trees, forests and boosting as an executable specification.

>>> import purerf as rf
>>> data = rf.classification([[1.0], [2.0], [8.0], [9.0]], ["low", "low", "high", "high"])
>>> rf.predict(rf.fit_tree(data), [[3.0], [7.0]])
['low', 'high']

The definitions are in `purerf.spec`. Start reading there.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from purerf.analysis.correlation import (
    correlated_groups,
    feature_correlations,
    representative_importance,
)
from purerf.analysis.curves import score_by_trees
from purerf.analysis.dependence import partial_dependence
from purerf.analysis.gains import threshold_gains
from purerf.analysis.generators import noisy_diagonal, xor
from purerf.analysis.importance import impurity_importance
from purerf.analysis.metrics import (
    accuracy,
    confusion_matrix,
    log_loss,
    mean_absolute_error,
    mean_squared_error,
    r2,
    roc_auc,
)
from purerf.analysis.neighbours import neighbour_weights, predict_quantiles, proximities
from purerf.analysis.out_of_bag import out_of_bag
from purerf.analysis.permutation import permutation_importance
from purerf.analysis.pruning import choose_ccp_alpha, pruning_path
from purerf.analysis.regions import decision_regions
from purerf.analysis.sampling import disjoint_parts, select_features, train_test_split
from purerf.analysis.scores import score
from purerf.analysis.shap import shap_values
from purerf.analysis.validation import cross_validate, sweep
from purerf.analysis.variance import bias_variance, tree_correlation
from purerf.api.datasets import classification, regression
from purerf.api.fit import fit_extra_trees, fit_forest, fit_tree
from purerf.api.fit_boosted import (
    fit_adaboost,
    fit_gradient_boosting,
    fit_newton_boosting,
    stop_early,
)
from purerf.api.fit_id3_and_optimal import fit_id3, fit_optimal_tree
from purerf.api.isolation import anomaly_scores, fit_isolation_forest
from purerf.api.predict import predict, predict_proba, staged_predict, staged_predict_proba
from purerf.fast import fast_search
from purerf.files.example import breast_cancer
from purerf.files.models.loading import load, loads
from purerf.files.models.saving import dumps, save
from purerf.files.tables.prediction_table import read_rows
from purerf.files.tables.training_table import read_csv
from purerf.show.dot import to_dot
from purerf.show.path import decision_path
from purerf.show.text import to_text
from purerf.spec.boosting.losses import Loss
from purerf.spec.complete_models.model import (
    AdaBoost,
    DecisionTree,
    Forest,
    GradientBoosting,
    IsolationForest,
    Model,
)
from purerf.spec.complete_models.search import literal_search
from purerf.spec.data import Dataset
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.support.errors import (
    DataError,
    InputError,
    ModelFileError,
    ParameterError,
    UnsupportedError,
)
from purerf.spec.tree import Branch, Leaf, Tree

if TYPE_CHECKING:
    from purerf import backends
    from purerf import check as check
else:

    def __getattr__(name):
        """Many programs need neither `backends` nor `check`, so each is imported on first use."""
        if name in ("backends", "check"):
            return import_module(f"purerf.{name}")
        raise AttributeError(f"module 'purerf' has no attribute {name!r}")


__version__ = "0.3.0.dev0"

__all__ = [
    "AdaBoost",
    "Branch",
    "Criterion",
    "DataError",
    "Dataset",
    "DecisionTree",
    "Forest",
    "GradientBoosting",
    "InputError",
    "IsolationForest",
    "Key",
    "Leaf",
    "Loss",
    "Model",
    "ModelFileError",
    "ParameterError",
    "Tree",
    "UnsupportedError",
    "accuracy",
    "anomaly_scores",
    "backends",
    "bias_variance",
    "breast_cancer",
    "choose_ccp_alpha",
    "classification",
    "confusion_matrix",
    "correlated_groups",
    "cross_validate",
    "decision_path",
    "decision_regions",
    "disjoint_parts",
    "dumps",
    "fast_search",
    "feature_correlations",
    "fit_adaboost",
    "fit_extra_trees",
    "fit_forest",
    "fit_gradient_boosting",
    "fit_id3",
    "fit_isolation_forest",
    "fit_newton_boosting",
    "fit_optimal_tree",
    "fit_tree",
    "impurity_importance",
    "literal_search",
    "load",
    "loads",
    "log_loss",
    "mean_absolute_error",
    "mean_squared_error",
    "neighbour_weights",
    "noisy_diagonal",
    "out_of_bag",
    "partial_dependence",
    "permutation_importance",
    "predict",
    "predict_proba",
    "predict_quantiles",
    "proximities",
    "pruning_path",
    "r2",
    "read_csv",
    "read_rows",
    "regression",
    "representative_importance",
    "roc_auc",
    "save",
    "score",
    "score_by_trees",
    "select_features",
    "shap_values",
    "staged_predict",
    "staged_predict_proba",
    "stop_early",
    "sweep",
    "threshold_gains",
    "to_dot",
    "to_text",
    "train_test_split",
    "tree_correlation",
    "xor",
]
