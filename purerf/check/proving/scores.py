"""The combinations of a model's scores that decide its output."""

from collections.abc import Iterator
from typing import NamedTuple

from purerf.check.comparing.reference import Reference


class Contrast(NamedTuple):
    """A constant, plus one score, minus another. Either score may be absent."""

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
