"""The conventions of XGBoost, under the first version that each profile is for."""

from purerf.backends.float32 import float32
from purerf.backends.profile import Profile

PROFILES = {
    (0, 0): Profile(
        "XGBoost",
        versions=("3.2", "3.4"),
        single_gradients=True,
        smallest_gain=float32(1e-6),
        draw_ends_at="max_features",
        unseen_missing="anywhere",
        thresholds="midpoint",
        gain_rounding=1e-6,
        leaf_rounding=1e-6,
    )
}
