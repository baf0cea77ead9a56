"""The causes that a finding can have, and their codes."""

from collections.abc import Mapping
from typing import NamedTuple

from purerf.check.inputs.domains import SpecialKind
from purerf.spec.support.source import Source

# Findings come in this order, which begins with what real rows are likeliest to meet.
CODES = (
    *("error", "timeout", "malformed-answer", "nan-answer"),
    *("no-background", "negated", "link", "link-factor", "base-score", "not-averaged", "hard-vote"),
    *("missing-trees", "attribution", "not-additive", "rounded-answer", "leaf-value"),
    *("wrong-branch", "known-category", "unexplained", "base-value", "float32-rounding", "label"),
    *("tied-label", "missing-value", "missing-value-error", "missing-marker", "zero", "huge-value"),
    *("unseen-category", "category-code", "category-error", "infinity", "infinity-error"),
    *("float32-threshold", "float32-input", "float64-input", "comparison", "threshold"),
    *("near-zero", "labels-only"),
)


class Cause(NamedTuple):
    """A code, and the cause in words."""

    code: str
    reason: str


# The special values of each kind, as the subject of a sentence, and whether that is plural.
_SPECIAL_VALUES: Mapping[SpecialKind, tuple[str, bool]] = {
    "threshold": ("values within a few float32 steps of a threshold", True),
    "near-zero": ("values within {zero_within:.0e} of zero", True),
    "infinity": ("an infinity", False),
    "huge-value": ("a value far beyond the thresholds", False),
    "category-code": ("a negative or fractional category code", False),
    "unseen-category": ("an unseen category", False),
    "missing-marker": ("a number that means missing in the model", False),
    "missing-value": ("missing values", True),
    "zero": ("zero", False),
}


def special_cause(kind: SpecialKind, source: Source, *, is_wrong_turn: bool) -> Cause:
    """The cause of mismatches that go away when the special values of one kind are made ordinary.

    More is known if sending those values the other way at some node gives the backend's answer.
    """
    subject, is_plural = _SPECIAL_VALUES[kind]
    subject = subject.format(zero_within=source.zero_within)
    if is_wrong_turn and kind == "threshold":
        return Cause(kind, "a threshold is slightly off")
    if is_wrong_turn and kind != "category-code":
        return Cause(kind, f"{subject} {'go' if is_plural else 'goes'} to the other side")
    return Cause(kind, f"{subject} {'are' if is_plural else 'is'} handled differently")
