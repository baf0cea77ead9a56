"""The conventions of scikit-learn, under the first version that each profile is for."""

from attrs import evolve

from purerf.backends.float32 import float32
from purerf.backends.profile import Profile

_TREES = Profile(
    "scikit-learn 1.8 and later",
    versions=("1.9", "1.10"),
    smallest_gap=float32(1e-7),
    smallest_impurity=2.0**-52,
    smallest_gain=0.0,
    takes_zero_gain=True,
    limits_count="distinct rows",
    draw_ends_at="varying feature",
    unseen_missing="larger or right",
    thresholds="midpoint",
    orders_missing=True,
    random_sides="coin",
    gain_rounding=1e-12,
    leaf_rounding=1e-12,
)
PROFILES = {
    (0, 0): evolve(_TREES, name="scikit-learn before 1.8", versions=("1.7",)),
    (1, 8): _TREES,
}

# HistGradientBoosting keeps its gradients and hessians in float32.
HISTOGRAM = Profile(
    "HistGradientBoosting",
    versions=_TREES.versions,
    smallest_gain=0.0,
    draw_ends_at="max_features",
    unseen_missing="anywhere",
    orders_missing=True,
    gain_rounding=1e-6,
    leaf_rounding=1e-6,
)
