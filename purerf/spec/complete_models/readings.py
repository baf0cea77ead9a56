"""Readings: how an imported model converts its inputs. purerf's own models have none."""

from math import isfinite, trunc
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.spec.data import Category, Value
from purerf.spec.support.arithmetic import float32

Codes: TypeAlias = Literal["exact", "float32", "truncated", "truncated float32", "known"]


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

    def of(self, value: Category, known: frozenset[Category]) -> Value:
        """The value as the trees see it, given the feature's categories."""
        if self.codes == "known" and value not in known:
            return None
        if isinstance(value, str):
            return value
        if self.missing_between and self.missing_between[0] <= value <= self.missing_between[1]:
            return None
        if self.codes in ("float32", "truncated float32"):
            value = float32(value)
        if self.codes == "truncated" or (self.codes == "truncated float32" and value >= 0):
            return trunc(value) if isfinite(value) else value
        return value
