"""An imported model: an additive one, with what another library does around its trees.

Its questions have been rewritten into purerf's, so rows find their leaves by the one definition.
What is left is how values are read before that, and how leaves are added up after it.
"""

from collections.abc import Sequence
from functools import cached_property
from math import exp, inf, isfinite, log1p, nextafter, trunc
from typing import Literal, TypeAlias

from attrs import field, frozen

from purerf.api.datasets import Rows
from purerf.api.predict import predictor_of, probes_of
from purerf.backends.recipe import Recipe
from purerf.backends.single import single
from purerf.fast.predict import summed
from purerf.spec.additive import Additive, Scores, softmax
from purerf.spec.data import Bag, Row, Value
from purerf.spec.errors import ParameterError
from purerf.spec.models import Model
from purerf.spec.predict import Output, winner

Link: TypeAlias = Literal["identity", "logistic", "softmax", "exp", "softplus", "signed square"]
Codes: TypeAlias = Literal["exact", "single", "truncated", "truncated single", "known"]


@frozen
class Reading:
    """What happens to one feature's value before any question is asked."""

    feature: int
    codes: Codes = "exact"
    """How a value becomes a category. "known" makes a new one missing. Under "truncated single"
    nothing negative is a category, where "truncated" takes -0.5 for 0."""
    missing_between: tuple[float, float] | None = None
    """Numbers from the one to the other count as missing."""

    def of(self, value: Value, known: frozenset[Value]) -> Value:
        if self.missing_between and self.missing_between[0] <= value <= self.missing_between[1]:
            return None
        if self.codes == "known":
            return value if value in known else None
        if self.codes in ("single", "truncated single"):
            value = single(value)
        if self.codes == "truncated" or (self.codes == "truncated single" and value >= 0):
            return trunc(value) if isfinite(value) else value
        return value


@frozen
class Arithmetic:
    """From leaves to an output."""

    link: Link = "identity"
    slope: float = 1.0
    """What multiplies a score before a logistic link."""
    divisor: int = 1
    """What divides the scores first, in a model that averages."""
    single: bool = False
    """Whether each addition is rounded to float32."""
    labels_by: Literal["shares", "scores", "scores, ties up"] = "shares"
    """What the label is read from. It matters only where the shares tie."""


@frozen
class Source:
    """Where a model came from, and what inputs it takes there."""

    library: str = "unknown"
    version: str = ""
    single_inputs: bool = False
    accepts_missing: bool = True
    largest_input: float | None = None
    """If None, even infinities are accepted."""
    easily_lost: str = ""
    """Something in the model that a converter may overlook."""


@frozen(repr=False)
class Imported(Additive):
    """A model that `purerf.predict` takes, and that answers as its library does."""

    source: Source = Source()
    arithmetic: Arithmetic = Arithmetic()
    readings: tuple[Reading, ...] = ()
    recipe: Recipe = field(factory=Recipe)
    bags: tuple[Bag, ...] | None = field(default=None, eq=False)
    """The rows that each tree drew. These are for audits, and are not saved."""
    subspaces: tuple[Sequence[int], ...] | None = field(default=None, eq=False)
    """The features that each tree was given, likewise."""

    def __repr__(self) -> str:
        return f"<Imported from {self.source.library}: {self.schema.task}, trees={len(self.trees)}>"

    @property
    def link(self) -> str:
        return self.arithmetic.link

    @cached_property
    def _known(self) -> list[frozenset[Value]]:
        return [frozenset(feature.categories) for feature in self.schema.features]

    def read(self, row: Row) -> Row:
        if not self.readings:
            return row
        values = list(row)
        for reading in self.readings:
            if (value := values[reading.feature]) is not None:
                values[reading.feature] = reading.of(value, self._known[reading.feature])
        return tuple(values)

    def added(self, scores: Scores, values: Sequence[float]) -> Scores:
        if not self.arithmetic.single:
            return super().added(scores, values)
        totals = list(scores)
        for turn, total in enumerate(totals):
            for value in values[turn :: len(totals)]:
                total = single(total + value)  # A double holds enough for this to round once.
            totals[turn] = total
        return tuple(totals)

    def output(self, scores: Scores) -> Output:
        arithmetic = self.arithmetic
        means = tuple([score / arithmetic.divisor for score in scores])
        if arithmetic.link == "softmax":
            output = softmax(means)
        else:
            output = tuple([_linked(arithmetic.link, arithmetic.slope * mean) for mean in means])
        if len(output) < len(self.schema.labels):
            logistic = arithmetic.link == "logistic"
            output = (
                _linked("logistic", -arithmetic.slope * means[0]) if logistic else 1 - output[0],
                *output,
            )
        if arithmetic.single:
            output = tuple(map(single, output))
        if arithmetic.labels_by == "shares" or len(output) == 1:
            return output
        return _favouring(output, self._label_by_scores(means))

    def _label_by_scores(self, scores: Scores) -> int:
        if len(scores) > 1:
            return winner(scores)
        return int(
            scores[0] >= 0 if self.arithmetic.labels_by == "scores, ties up" else scores[0] > 0
        )


def _linked(link: Link, score: float) -> float:
    if link == "logistic":
        return softmax((0.0, score))[1]
    if link == "exp":
        return exp(score) if score < 709.78 else inf
    if link == "softplus":
        return max(score, 0) + log1p(exp(-abs(score)))
    return score * abs(score) if link == "signed square" else score


def _favouring(shares: Output, label: int) -> Output:
    """Where the library breaks a tie its own way, that share is raised by one float step."""
    if winner(shares) == label:
        return shares
    return *shares[:label], nextafter(max(shares), inf), *shares[label + 1 :]


def raw_scores(model: Model, rows: Rows) -> list[Scores]:
    """An additive model's sums before any averaging and before its link, one tuple for each row.

    >>> raw_scores(rf.fit_gradient_boosting(rf.classification([[0], [0]], "ab")), [[0]])
    [(0.0,)]
    """
    if not isinstance(model, Additive):
        raise ParameterError(f"a {type(model).__name__} has no raw scores")
    walks = predictor_of(model).prepared.walks
    return [model.added(model.base, summed(walks, probe, [])) for probe in probes_of(model, rows)]
