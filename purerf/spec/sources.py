"""What a model records about the library that it came from. purerf's own models need none of it."""

from collections.abc import Mapping
from math import isfinite, trunc
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from purerf.spec.arithmetic import float32
from purerf.spec.data import Category, Value

Codes: TypeAlias = Literal["exact", "float32", "truncated", "truncated float32", "known"]

# A value of another library's setting: null, a boolean, a number, text, or a tuple of those.
Setting: TypeAlias = Any


@frozen
class Reading:
    """What a library does to one feature's value before it asks any question about it."""

    feature: int
    codes: Codes = "exact"
    """How a value becomes a category. "known" makes a new category missing, as scikit-learn does.
    "truncated" drops the fraction, as LightGBM does, so -0.5 is category 0. "truncated float32" is
    XGBoost's rule: it rounds to float32 first, and no negative number is a category."""
    missing_between: tuple[float, float] | None = None
    """Numbers from the first to the second count as missing."""
    names: tuple[Category, ...] = ()
    """The feature's categories in the order of the library's own codes, if it has names."""

    def of(self, value: Value, known: frozenset[Value]) -> Value:
        """The value as the trees see it, given the feature's categories."""
        if self.missing_between and self.missing_between[0] <= value <= self.missing_between[1]:
            return None
        if self.codes == "known":
            return value if value in known else None
        if self.codes in ("float32", "truncated float32"):
            value = float32(value)
        if self.codes == "truncated" or (self.codes == "truncated float32" and value >= 0):
            return trunc(value) if isfinite(value) else value
        return value


@frozen
class Source:
    """Where a model came from, and which inputs it takes there."""

    library: str = "unknown"
    version: str = ""
    float32_inputs: bool = False
    """Whether the library rounds its inputs to float32."""
    float32_only: bool = False
    """Whether it can only receive float32."""
    accepts_missing: bool = True
    accepts_unseen_names: bool = True
    largest_input: float | None = None
    """If None, even infinities are accepted."""
    zero_within: float = 0.0
    """The library reads a value of at most this size as zero."""
    easily_lost: str = ""
    """Something in the model that a converter may overlook, such as early stopping."""
    settings: tuple[tuple[str, Setting], ...] = ()
    """Facts about its training that `Training` has no field for, as names and values."""
    extras: Mapping[str, object] = field(factory=dict, eq=False, repr=False)
    """What only a live estimator can supply, such as its bin edges. This is not saved."""

    def setting(self, name: str, default: Setting = None) -> Setting:
        return dict(self.settings).get(name, default)
