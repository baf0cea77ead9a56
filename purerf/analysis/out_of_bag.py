"""Out-of-bag estimates: a forest's score on new rows, with no rows set aside.

Each tree's bag leaves out about 37% of the training rows. Predict each row by the vote of only
those trees that left it out, and score those predictions.
"""

from attrs import evolve, frozen

from purerf.analysis.bags import rows_left_out
from purerf.analysis.scores import (
    Metric,
    best_constant,
    for_scoring,
    measure,
    metric_for,
    rows_as_read,
)
from purerf.api.predict import predictor_of
from purerf.fast.explaining import partial_votes
from purerf.spec.complete_models.model import Forest, Model
from purerf.spec.data import Dataset, Target
from purerf.spec.predict import Output, Vote, answer


@frozen(repr=False)
class OutOfBag:
    """A forest's estimate of how well it does on new rows."""

    metric: Metric
    score: float | None
    """The weighted metric over the covered rows, or None if there are none."""
    baseline: float | None
    """The same for the best constant prediction."""
    covered: int
    """How many rows some tree left out."""
    predictions: tuple[Target | None, ...]
    """One for each row. It is None if every tree saw the row, or if its weight is zero."""
    outputs: tuple[Output | None, ...]
    """The class probabilities behind each prediction, or the predicted number alone."""

    def __repr__(self) -> str:
        shown = f"metric={self.metric!r}, score={self.score}, baseline={self.baseline}"
        hint = "" if self.covered else "; every tree saw every row, so fit with bootstrap=True"
        return f"OutOfBag({shown}, covered={self.covered}{hint})"


def out_of_bag(forest: Forest, data: Dataset, metric: Metric | None = None) -> OutOfBag:
    """Test a forest on its own training data, each tree on the rows that it never saw.

    >>> import purerf as rf
    >>> data = rf.classification([[x] for x in range(10)], "aaaaabbbba")
    >>> forest = rf.fit_forest(data, rf.Key(0))
    >>> rf.score(forest, data)  # The forest has memorised its rows, even the odd last one.
    1.0
    >>> rf.out_of_bag(forest, data)
    OutOfBag(metric='accuracy', score=0.8, baseline=0.6, covered=10)
    """
    data = for_scoring(forest, data)
    chosen, schema, rows = metric_for(data, metric), forest.schema, rows_as_read(forest, data)
    left_out, voting = rows_left_out(forest, data, rows), as_vote(forest)
    outputs = tuple(partial_votes(predictor_of(voting).prepared, rows, left_out))
    predictions = tuple(None if output is None else answer(schema, output) for output in outputs)
    if not (covered := [row for row, output in enumerate(outputs) if output]):
        return OutOfBag(chosen, None, None, 0, predictions, outputs)
    constant = best_constant(schema, data, covered)
    baseline = measure(chosen, schema, data, [output and constant for output in outputs])
    score = measure(chosen, schema, data, outputs)
    return OutOfBag(chosen, score, baseline, len(covered), predictions, outputs)


def as_vote(forest: Model) -> Model:
    """The same forest, in a form that can average any subset of its trees.

    An imported forest adds its leaves and divides by a fixed number, the count of all its trees.
    """
    return forest if isinstance(forest.combination, Vote) else evolve(forest, combination=Vote())
