"""The same answers as `purerf.spec`, sooner. Property tests hold the two equal.

    growing/     one loop that grows a tree, and a kernel for each kind of node
    boosting     the rounds of boosting
    predicting/  models rewritten for quick prediction
    explaining/  SHAP values and partial dependence

Other packages import only the names below, and `explaining`.
"""

from purerf.fast.boosting import ScoreColumns, fast_boost
from purerf.fast.growing.id3 import id3_tree
from purerf.fast.growing.nodes import Candidate, NodeRows, NodeSearch, NodeSplit, node_search
from purerf.fast.growing.optimal import optimal_tree
from purerf.fast.growing.pruning import PruningStep, pruner, pruning_steps
from purerf.fast.growing.solving import fast_search
from purerf.fast.predicting.neighbours import (
    Routing,
    grouped,
    shared_leaves,
    whole_neighbour_weights,
)
from purerf.fast.predicting.predictor import Predictor
from purerf.fast.predicting.walks import Walk, added, probe_of, summed, walk_of

__all__ = [
    "Candidate",
    "NodeRows",
    "NodeSearch",
    "NodeSplit",
    "Predictor",
    "PruningStep",
    "Routing",
    "ScoreColumns",
    "Walk",
    "added",
    "fast_boost",
    "fast_search",
    "grouped",
    "id3_tree",
    "node_search",
    "optimal_tree",
    "probe_of",
    "pruner",
    "pruning_steps",
    "shared_leaves",
    "summed",
    "walk_of",
    "whole_neighbour_weights",
]
