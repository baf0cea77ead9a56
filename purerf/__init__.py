"""purerf: decision trees and random forests as an executable specification.

>>> import purerf as rf
>>> data = rf.classification([[1.0], [2.0], [8.0], [9.0]], ["low", "low", "high", "high"])
>>> rf.predict(rf.fit_tree(data), [[3.0], [7.0]])
['low', 'high']

The definitions are in `purerf.spec`. Start reading there.
"""

from purerf.analysis.gains import threshold_gains
from purerf.analysis.importance import impurity_importance
from purerf.analysis.out_of_bag import out_of_bag
from purerf.api.datasets import classification, regression
from purerf.api.fit import fit_forest, fit_tree
from purerf.api.predict import predict, predict_proba
from purerf.fast.search import fast_search
from purerf.files.example import breast_cancer
from purerf.files.loading import load, loads
from purerf.files.prediction_table import read_rows
from purerf.files.saving import dumps, save
from purerf.files.training_table import read_csv
from purerf.show.dot import to_dot
from purerf.show.text import to_text
from purerf.spec.data import Dataset
from purerf.spec.errors import DataError, InputError, ModelFileError, ParameterError
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.keys import Key
from purerf.spec.search import literal_search
from purerf.spec.tree import Branch, Leaf, Tree

__version__ = "0.1.0.dev0"

__all__ = [
    "Branch",
    "DataError",
    "Dataset",
    "DecisionTree",
    "Forest",
    "InputError",
    "Key",
    "Leaf",
    "ModelFileError",
    "ParameterError",
    "Tree",
    "breast_cancer",
    "classification",
    "dumps",
    "fast_search",
    "fit_forest",
    "fit_tree",
    "impurity_importance",
    "literal_search",
    "load",
    "loads",
    "out_of_bag",
    "predict",
    "predict_proba",
    "read_csv",
    "read_rows",
    "regression",
    "save",
    "threshold_gains",
    "to_dot",
    "to_text",
]
