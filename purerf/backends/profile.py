"""Profiles: the ways in which a library knowingly differs from the textbook, as data."""

from collections.abc import Set
from typing import Literal, get_args, get_origin

from attrs import AttrsInstance, fields, frozen

from purerf.api import parameters
from purerf.spec.data import Value
from purerf.spec.support.errors import ParameterError


def check_choices(record: AttrsInstance) -> None:
    """Each field whose type is `bool` or a `Literal` must hold one of that type's values."""
    for field in fields(type(record)):
        if field.type is bool or get_origin(field.type) is Literal:
            options = get_args(field.type) or (True, False)
            parameters.one_of(field.name, getattr(record, field.name), options)


@frozen
class Profile:
    """A library's conventions. By default there are none.

    >>> from purerf.backends import Profile
    >>> Profile("mine", single_inputs=True, gain_rounding=1e-6).smallest_gap
    0.0
    """

    name: str
    versions: tuple[str, ...] = ()
    """The releases that it was tested on, as "major.minor"."""

    single_inputs: bool = False
    """Whether features are first cast to single precision, which is float32."""
    single_gradients: bool = False
    """Whether boosting's targets, weights and gradients are cast to float32."""
    smallest_gap: float = 0.0
    """No threshold is tried between neighbouring values that are this close."""
    smallest_size: float = 0.0
    """A value whose magnitude is no larger than this counts as zero."""
    smallest_impurity: float = 0.0
    """A node whose impurity is no larger than this is a leaf."""
    smallest_gain: float | None = None
    """A split may be passed over if its gain, times the node's weight, is no larger than this.
    With 0, stopping at zero gain is the library's rule, and what that forgoes is no loss."""
    takes_zero_gain: bool = False
    """Whether it means to take a split of zero gain, and stops there only by rounding. What such
    a stop forgoes then counts as a loss."""
    limits_count: Literal["samples", "distinct rows", "hessians"] = "samples"
    """What `min_samples_leaf` counts. "hessians" estimates the count from the hessians' sum."""
    draw_ends_at: Literal["legal split", "varying feature", "max_features"] = "legal split"
    """What a node must find before it stops drawing features. With "max_features", it never
    draws more than that number."""
    unseen_missing: Literal["heavier or left", "larger or right", "anywhere"] = "heavier or left"
    """Where missing values go from a node that saw none: by weight, by count, or by no rule."""
    thresholds: Literal["anywhere", "midpoint"] = "anywhere"
    """Where a threshold lies between the two neighbouring values that it separates."""
    orders_missing: bool = False
    """Whether a monotone constraint applies to "is missing", with missing as the highest value."""
    random_sides: Literal["both", "coin"] = "both"
    """Whether a random split tries missing values on both sides, or tosses a coin for them and
    for each category."""
    drops_features: bool = False
    """Whether a feature that gains nothing at a node is never tried below it. The audit then
    says what that cost, and the conformance kit fails it unless `dropped-feature` is accepted."""

    gain_rounding: float = 0.0
    """How much gain rounding may lose, relative to the sums that the gain is a difference of. For
    a regression tree, that is the node's weight times its largest squared target."""
    leaf_rounding: float = 0.0
    """How far off a leaf may be, relative to the magnitude of what it averages."""

    missing_alone: bool = True
    """Whether a split may have the missing values on a side by themselves."""
    subsets: Literal["all", "one against the rest"] = "all"
    """The subsets of categories that a split may set apart."""
    leaves: Literal["probabilities", "labels"] = "probabilities"
    """What a classifier's leaves hold. A label is written as a probability of 1."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ParameterError(f"a profile's name must be text, not {self.name!r}")
        check_choices(self)
        for field in fields(Profile):
            value = getattr(self, field.name)
            if field.type is float or (field.name == "smallest_gain" and value is not None):
                parameters.not_negative(field.name, value)

    def tries(self, left: Set[Value], right: Set[Value], *, is_categorical: bool) -> bool:
        """Whether the library tries a split that has these values of a feature on its sides."""
        if not self.missing_alone and {None} in (left, right):
            return False
        if is_categorical and self.subsets == "one against the rest":
            return min(len(left - {None}), len(right - {None})) <= 1
        return True


TEXTBOOK = Profile("textbook")

# For a backend that follows the rules in ordinary doubles, and may never meet a missing value.
DOUBLE_PRECISION = Profile(
    "double precision", unseen_missing="anywhere", gain_rounding=1e-12, leaf_rounding=1e-12
)
