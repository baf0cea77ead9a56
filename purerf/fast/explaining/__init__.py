"""The fast equals of `purerf.spec.explanations`, and the inner loops of two analyses.

shap        SHAP values of a whole model, tree by tree
nodes       a tree prepared for that, and the rows grouped by their answers to its questions
cover       one tree's values in the cover game
background  one tree's values in the background game
dependence  partial dependence
shuffling   the outputs behind permutation importance
voting      the outputs behind out-of-bag scores

Other packages import only the names below.
"""

from purerf.fast.explaining.dependence import Grid, GridAxis
from purerf.fast.explaining.shap import (
    Background,
    RowValues,
    base_values,
    contributions,
    has_cover,
    rows_at_once,
)
from purerf.fast.explaining.shuffling import Shuffler
from purerf.fast.explaining.voting import partial_votes

__all__ = [
    "Background",
    "Grid",
    "GridAxis",
    "RowValues",
    "Shuffler",
    "base_values",
    "contributions",
    "has_cover",
    "partial_votes",
    "rows_at_once",
]
