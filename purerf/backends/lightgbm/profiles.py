"""The conventions of LightGBM, under the first version that each profile is for."""

from purerf.backends.lightgbm.text import ZERO_THRESHOLD
from purerf.backends.profile import Profile

PROFILES = {
    (0, 0): Profile(
        "LightGBM",
        versions=("4.7",),
        single_gradients=True,
        smallest_size=ZERO_THRESHOLD,
        smallest_gain=0.0,
        limits_count="hessians",
        draw_ends_at="max_features",
        unseen_missing="anywhere",
        orders_missing=True,
        drops_features=True,
        # The model keeps only six digits of each parameter.
        gain_rounding=1e-5,
        leaf_rounding=2e-5,
    )
}
