"""The causes that a finding can have, and their codes."""

from collections.abc import Mapping
from typing import NamedTuple

# Findings come in this order, which begins with what real rows are likeliest to meet.
CODES = (
    "error",
    "timeout",
    "malformed-answer",
    "nan-answer",
    "link",
    "link-factor",
    "base-score",
    "not-averaged",
    "hard-vote",
    "rounded-answer",
    "leaf-value",
    "wrong-branch",
    "known-category",
    "unexplained",
    "label",
    "tied-label",
    "missing-value",
    "missing-value-error",
    "missing-marker",
    "zero",
    "unseen-category",
    "category-code",
    "category-error",
    "infinity",
    "infinity-error",
    "float32-threshold",
    "float32-input",
    "float64-input",
    "comparison",
    "threshold",
    "near-zero",
    "labels-only",
)


class Cause(NamedTuple):
    """A code, and the cause in words."""

    code: str
    reason: str


# What is known when a mismatch goes away as soon as the row's special values are made ordinary.
HANDLED_DIFFERENTLY: Mapping[str, str] = {
    "threshold": "values within a few float32 steps of a threshold are handled differently",
    "near-zero": "values within {zero_within:.0e} of zero are handled differently",
    "infinity": "an infinity is handled differently",
    "category-code": "a negative or fractional category code is read differently",
    "unseen-category": "an unseen category is handled differently",
    "missing-marker": "a number that means missing in the model is handled differently",
    "missing-value": "missing values are handled differently",
    "zero": "zero is handled differently",
}

# What is known when, as well as that, sending those values the other way gives the same answer.
SENT_THE_OTHER_WAY: Mapping[str, str] = {
    "threshold": "a threshold is slightly off",
    "near-zero": "values within {zero_within:.0e} of zero go to the other side",
    "infinity": "an infinity goes to the other side",
    "unseen-category": "an unseen category goes to the other side",
    "missing-marker": "a number that means missing in the model goes to the other side",
    "missing-value": "missing values go to the other side",
    "zero": "zero goes to the other side",
}

NO_CAST = Cause(
    "float64-input", "inputs are not rounded to float32, as they are in the model's library"
)
ROUNDED_ANSWER = Cause("rounded-answer", "the answers are rounded to too few digits")
TIED_LABEL = Cause("tied-label", "a tied vote goes to another label")
WRONG_LABEL = Cause("label", "the label does not follow from the class probabilities")
LEAF_VALUE = Cause("leaf-value", "a leaf holds another value")
WRONG_BRANCH = Cause("wrong-branch", "a branch sends rows to the other side")
KNOWN_CATEGORY = Cause("known-category", "a known category goes to the other side")
UNEXPLAINED = Cause("unexplained", "the answers differ on ordinary rows")
LABELS_ONLY = Cause(
    "labels-only",
    "the backend gave only labels, which a fault in one tree seldom changes;"
    " have it return class probabilities",
)
