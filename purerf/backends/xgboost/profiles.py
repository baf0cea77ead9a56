"""The conventions of XGBoost, under the first version that each profile is for."""

from purerf.backends.profile import Profile
from purerf.backends.single import single

PROFILES = {
    (0, 0): Profile(
        "XGBoost",
        versions=("3.2",),
        single_inputs=True,
        single_gradients=True,
        smallest_gain=single(1e-6),
        unseen_missing="anywhere",
        gain_rounding=1e-6,
        leaf_rounding=1e-6,
    )
}
