"""Prove limits on a model's output, or on the difference of two models' scores."""

from textwrap import fill, indent
from typing import Any

from attrs import asdict, field, frozen

from purerf.api.parameters import whole
from purerf.api.workers import Progress
from purerf.backends.adapter import Precision
from purerf.check.arguments import checked_arguments
from purerf.check.comparison.mismatches import row_text
from purerf.check.each_target import for_named_target
from purerf.check.inputs.within import Within
from purerf.check.proofs.contrasts import (
    Contrast,
    contrasts_for,
    contrasts_of,
    family_of,
    output_for,
)
from purerf.check.proofs.peaks import Attained, difference_peaks, output_peaks
from purerf.check.proofs.search import DEFAULT_BUDGET, Budget
from purerf.check.proofs.shared_inputs import ModelPair, pair_of
from purerf.check.reference import Reference
from purerf.check.report import WIDTH, labelled
from purerf.spec.data import Label, Schema
from purerf.spec.support.errors import ParameterError


@frozen(kw_only=True, repr=False)
class Bounds:
    """The result of `check.bounds`. Print it to read it."""

    low: float
    high: float
    """It is proven that no row has a value outside these two."""
    lowest: Attained
    highest: Attained
    exact: bool
    """Whether those rows are proven to be the extremes. The limits are then their values, or
    beyond those by rounding alone if very many rows tie with them."""
    of: str
    """The number that is bounded, in words."""
    notes: tuple[str, ...]
    schema: Schema = field(eq=False)

    def __repr__(self) -> str:
        headline = "EXACT" if self.exact else "PROVEN, BUT PERHAPS NOT TIGHT"
        details = []
        for name, one in ("lowest", self.lowest), ("highest", self.highest):
            details += [(name, repr(one.value)), ("row", row_text(self.schema, one.row, None))]
        paragraphs = [
            f"{headline}: {self.of} is from {self.low!r} to {self.high!r}.",
            indent(labelled(details), "  "),
            "\n".join(fill(f"{note}.", WIDTH) for note in self.notes),
        ]
        return "\n\n".join(filter(None, paragraphs))

    def as_data(self) -> dict[str, object]:
        """The fields, as plain values."""
        return asdict(self, filter=lambda field, _: field.name != "schema")


def bounds(
    model: object,
    *,
    minus: object = None,
    within: Within = None,
    label: Label | None = None,
    inputs: Precision | None = None,
    missing: bool | float = True,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
    **given: Any,
) -> Bounds:
    """Proven limits on a model's output, with the lowest and the highest rows that were found.

    A classifier's output is the probability of `label`, which for two labels is the second by
    default. Of several targets, `label` names one. With `minus`, the limits are on the model's raw
    score minus that of another model.

    `within` maps features, by name or position, to `(lowest, highest)`, to a list of categories or
    to one value. Such a feature is never missing unless `None` is listed too. `within` may also be
    a table, which stands for the ranges and the categories of its columns.

    If the search runs out of its `budget`, the limits still hold, but `exact` is false. The other
    keywords are those of `equivalent`.

    >>> import purerf as rf
    >>> from purerf import check
    >>> tree = rf.fit_tree(rf.regression([[10], [20], [30]], [1, 5, 4]))
    >>> found = check.bounds(tree, within={0: (18, 40)})
    >>> found.low, found.high, found.highest.row, found.exact
    (4.0, 5.0, (20.0,), True)
    """
    sources = [model] if minus is None else [model, minus]
    arguments = checked_arguments(sources, given, missing=missing, inputs=inputs, within=within)
    if arguments.models[0].schema.targets:
        arguments, label = for_named_target(arguments, label), None
    schema, steps = arguments.models[0].schema, Budget(whole("budget", budget, 0), progress)
    output, scope = output_for(schema, label), arguments.scopes[0]
    if minus is None:
        of = f"the probability of {schema.labels[output]!r}" if schema.labels else "the prediction"
        low, high = output_peaks(Reference(arguments.models[0]), scope, output, steps)
    else:
        pair = pair_of(arguments.models, arguments.scopes)
        of, scope = "the first model's raw score minus the second's", pair.scope
        of += f", for {schema.labels[output]!r}," if schema.labels else ""
        low, high = difference_peaks(pair, _scores_for(pair, output), steps)
    exact = low.is_complete and high.is_complete
    return Bounds(
        low=low.limit,
        high=high.limit,
        lowest=low.best,
        highest=high.best,
        exact=exact,
        of=of,
        notes=(*(() if exact else ["A larger budget may narrow the limits"]), *scope.notes()),
        schema=schema,
    )


def _scores_for(pair: ModelPair, output: int) -> list[Contrast]:
    """Each model's raw score for one label. Of two labels, that is its lead over the other."""
    if family_of(pair.one) != family_of(pair.other):
        raise ParameterError(
            f"the first model's link is {pair.one.link} and the second's is {pair.other.link}, so"
            " their raw scores are on different scales"
        )
    sides, has_two = (pair.one, pair.other), len(pair.one.schema.labels) == 2
    if has_two and family_of(pair.one) == "identity":
        return [contrasts_of(side)[output] for side in sides]
    return [contrasts_for(side, output)[0] if has_two else Contrast(output) for side in sides]
