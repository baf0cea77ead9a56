"""Profiles: the ways in which a library knowingly differs from the textbook, as data."""

from typing import Literal

from attrs import frozen


@frozen
class Profile:
    """A library's conventions. The defaults are the specification's, which allow nothing."""

    name: str
    versions: tuple[str, ...] = ()
    """The releases that it was tested on, as "major.minor"."""

    single_inputs: bool = False
    """Whether features are cast to float32 first."""
    single_gradients: bool = False
    """Whether boosting's targets, weights and gradients are."""
    smallest_gap: float = 0.0
    """No threshold is tried between neighbours this close. Such gaps chain."""
    smallest_size: float = 0.0
    """A value no larger than this in size counts as zero."""
    smallest_impurity: float = 0.0
    """A node that is no more impure than this is a leaf."""
    smallest_gain: float | None = None
    """A split that gains no more than this, times its weight, may be passed over."""
    limits_count: Literal["samples", "distinct rows", "hessians"] = "samples"
    """What `min_samples_leaf` counts. "hessians" estimates a count from their share."""
    draw_ends_at: Literal["legal split", "varying feature"] = "legal split"
    """What a feature draw goes on until it finds."""
    unseen_missing: Literal["heavier or left", "larger or right", "anywhere"] = "heavier or left"
    """Where missing values go from a node that saw none: by weight, by count, or by no rule."""

    gain_rounding: float = 0.0
    """How much gain rounding may lose, relative to the node's weight times its largest squared
    target. That is the size of the sums that the gain is a difference of."""
    leaf_rounding: float = 0.0
    """How far off a leaf may be, relative to the size of what it averages."""


TEXTBOOK = Profile("textbook")

# For a backend that follows the rules in ordinary doubles, and may never meet a missing value.
DOUBLE_PRECISION = Profile(
    "double precision", unseen_missing="anywhere", gain_rounding=1e-12, leaf_rounding=1e-12
)
