"""The conventions of scikit-learn, under the first version that each profile is for."""

from attrs import evolve

from purerf.backends.profile import Profile
from purerf.backends.single import single

_CURRENT = Profile(
    "scikit-learn 1.8 and later",
    versions=("1.9",),
    single_inputs=True,
    smallest_gap=single(1e-7),
    smallest_impurity=2.0**-52,
    smallest_gain=0.0,  # It means to take a gain of zero, but may round one to less.
    limits_count="distinct rows",
    draw_ends_at="varying feature",
    unseen_missing="larger or right",
    gain_rounding=1e-12,
    leaf_rounding=1e-12,
)
PROFILES = {
    (0, 0): evolve(_CURRENT, name="scikit-learn before 1.8", versions=("1.7",)),
    (1, 8): _CURRENT,
}
