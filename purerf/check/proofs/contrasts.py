"""The combinations of a model's scores that decide its output, and how much they move it."""

from collections.abc import Iterator
from reprlib import repr as brief
from typing import NamedTuple

from purerf.check.reference import Reference
from purerf.spec.boosting.sums import linked
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Label, Schema
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import (
    BEYOND_THE_LARGEST_SCORE,
    FLOAT32_ROUNDING,
    FLOAT64_ROUNDING,
    last_digits,
)


class Contrast(NamedTuple):
    """A constant, plus one raw score, minus another. Either score may be absent.

    Under softmax only the differences between scores matter, so the proofs are about those.
    """

    plus: int | None
    minus: int | None = None
    constant: float = 0.0

    def negated(self) -> "Contrast":
        return Contrast(self.minus, self.plus, -self.constant)

    def signs(self, scores: range) -> Iterator[tuple[int, int]]:
        """Each of these scores that it uses, as a position among them and a sign."""
        for score, sign in (self.plus, 1), (self.minus, -1):
            if score is not None and score in scores:
                yield score - scores.start, sign


def family_of(reference: Reference) -> str:
    """The link. The logistic link for two labels is the softmax of zero and the score."""
    has_one_score = len(reference.base) < len(reference.schema.labels)
    return "softmax" if has_one_score and reference.link == "logistic" else reference.link


def contrasts_of(reference: Reference) -> list[Contrast]:
    """Two models of one family have the same output if these are the same, in order."""
    count, family = len(reference.base), family_of(reference)
    if family == "softmax" and count > 1:
        return [Contrast(score, 0) for score in range(1, count)]
    if family == "identity" and count < len(reference.schema.labels):
        return [Contrast(None, 0, 1.0), Contrast(0)]
    return list(map(Contrast, range(count)))


def contrasts_for(reference: Reference, output: int) -> list[Contrast]:
    """One number of the output does not fall if none of these falls."""
    count = len(reference.base)
    if count < len(reference.schema.labels):
        return [Contrast(0) if output else Contrast(None, 0)]
    if reference.link == "softmax":
        return [Contrast(output, other) for other in range(count) if other != output]
    return [Contrast(output)]


def steepness(reference: Reference) -> float:
    """The most that an output can change by, for each unit by which the contrasts change."""
    family, largest = family_of(reference), BEYOND_THE_LARGEST_SCORE * reference.magnitude
    if family == "softmax":
        return 0.25 if len(reference.schema.labels) == 2 else 0.5
    if family in ("exp", "expm1"):
        return linked("exp", largest)
    return {"logistic": 0.25, "signed square": 2 * largest}.get(family, 1.0) or 1.0


def arithmetic_error(reference: Reference) -> float:
    """The most that a model's own rounding can change its output by, in any order of addition."""
    scores = 2 if reference.link == "softmax" else 1  # A contrast is then of two scores.
    largest = reference.linked((reference.magnitude,) * len(reference.base))
    of_scores = steepness(reference) * scores * rounding_of_scores(reference)
    return of_scores + output_error(reference, max(map(abs, largest)))


def rounding_of_scores(reference: Reference) -> float:
    """The same for one of its scores."""
    return reference.score_error(reference.magnitude, _rounding(reference))


def output_error(reference: Reference, size: float) -> float:
    """What its link and its last rounding can add to that, in an output of some size."""
    if dict(source_of(reference.model).settings).get("float32_outputs"):
        return last_digits(max(1.0, size), FLOAT32_ROUNDING)
    if reference.link == "identity" and not reference.schema.labels:
        return 0.0
    return last_digits(max(1.0, size), _rounding(reference))


def _rounding(reference: Reference) -> float:
    return FLOAT32_ROUNDING if reference.as_sum.float32 else last_digits(1, FLOAT64_ROUNDING)


def output_for(schema: Schema, label: Label | None) -> int:
    """The position in the output of the number that a proof is about."""
    labels = schema.labels
    if label is None and len(labels) <= 2:
        return max(len(labels) - 1, 0)
    if not labels:
        raise ParameterError("a regression model has no labels, so none can be chosen")
    if label not in labels:
        raise ParameterError(
            f"name the label whose probability is meant: one of {brief(labels)}"
            + ("" if label is None else f", not {label!r}")
        )
    return labels.index(label)
