"""SHAP values as a quantity, and the steps that diagnose wrong ones."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import fsum
from statistics import median
from typing import Self

from attrs import evolve, frozen

from purerf.analysis.shap import shap_values
from purerf.check.comparison.asking import ask
from purerf.check.comparison.causes import Cause
from purerf.check.comparison.common_mistakes import NOT_AVERAGED
from purerf.check.comparison.diagnosis import (
    Diagnosed,
    Diagnosis,
    DiagnosisStep,
    diagnose,
    try_common_mistakes,
    try_special_values,
    try_threshold_mistakes,
)
from purerf.check.comparison.layouts import shap_values_for_target, shap_values_in
from purerf.check.comparison.quantity import Answer, Mistake, Quantity, Trial, partitioned, sample
from purerf.check.inputs.domains import with_value
from purerf.check.inputs.probes import Probe
from purerf.fast.explaining import has_cover
from purerf.spec.data import Dataset, Row
from purerf.spec.explanations.linear import linear_form, link_of
from purerf.spec.predict import Output
from purerf.spec.questions import Question
from purerf.spec.tree import Tree, depth, fold
from purerf.tolerance import FLOAT32_ROUNDING, link_error, shap_feature_error, shap_row_error

# Methods that divide features back out of a path are known to lose digits from about this depth.
DEEP = 30

# The test of a categorical feature tries at most so many of its categories, in so many rows.
MOST_CATEGORIES, MOST_CATEGORY_ROWS = 16, 4

NO_BACKGROUND = Cause("no-background", "the background is ignored, and the cover is used")
NEGATED = Cause("negated", "every sign is reversed, as for the other of two classes")
BASE_VALUE = Cause("base-value", "the features' values are right, and the base value is not")
AFTER_THE_LINK = Cause("link", "the values explain the output after the link, not the raw score")
ROUNDING = Cause(
    "float32-rounding",
    "the errors are within float32's rounding of the leaves, which are far larger than the values",
)
ATTRIBUTION = Cause(
    "attribution",
    "the values add up, but are divided among the features in another way;"
    " check for an approximate method, another background or another cover",
)
CATEGORY = Cause(
    "known-category",
    "one category gets the values that belong to another; check whether codes are read as numbers",
)
NOT_ADDITIVE = Cause("not-additive", "the values do not add up to the model's output")


@frozen(eq=False)
class Explanations(Quantity):
    """A row's numbers are every feature's value for one output, and then for the next."""

    background: Sequence[Row] | Dataset | None
    base: Output
    tolerance: float | None
    """The user's own, which replaces all the rest."""
    typical_size: float = 0.0
    """The median, over the rows, of `total_size`."""
    factor: float = 1.0
    """What a mistake multiplies the values by."""

    def expected(self, probes: Sequence[Probe]) -> list[Output]:
        found = shap_values(self.reference.model, [one.row for one in probes], self.background)
        return [tuple([self.factor * x for x in chain(*zip(*row))]) for row in found.values]

    def parsed(self, result: object, count: int) -> list[Answer]:
        if self.target:
            return shap_values_for_target(result, count, self.reference.schema, *self.target)
        return shap_values_in(result, count, self.reference.schema, len(self.base))

    def agrees(self, trial: Trial) -> bool:
        return not self.differences(trial)

    def is_right(self, trial: Trial) -> bool:
        return self.agrees(trial) and not self.wrong_bases(trial)

    def allowance(self, trials: Sequence[Trial]) -> float:
        in_rows = max(self.allowed_in_row(trial.expected) for trial in trials)
        return min(in_rows, max(self.roundings))

    def has_unexplained_error(self, trial: Trial, size: float) -> bool:
        """A base value may be either of the float32 numbers that are next to it."""
        bases = zip(reversed(self.base), reversed(trial.answer.base or ()))
        return trial.gap > size or any(
            abs(given - ours) > size + 2 * FLOAT32_ROUNDING * abs(ours) for ours, given in bases
        )

    def mistakes(self, wrong: Sequence[Trial]) -> Iterator[Mistake[Self]]:
        model = self.reference.model
        if self.background is not None and has_cover(self.reference.form):
            yield Mistake(NO_BACKGROUND, evolve(self, background=None))
        if len(model.schema.labels) == 2:
            yield Mistake(NEGATED, evolve(self, factor=-1.0))
        if model.rounds > 1 and model.averages_rounds:
            yield Mistake(NOT_AVERAGED, evolve(self, factor=model.rounds))

    def differences(self, trial: Trial) -> dict[int, float]:
        """The size of each error that is too large, by its position counted from the end."""
        given, count = trial.answer.numbers or (), len(self.scope.domains)
        for_row = self.allowed_in_row(trial.expected)
        errors = {at: abs(trial.expected[at] - given[at]) for at in range(-len(given), 0)}
        return {
            at: error
            for at, error in errors.items()
            if error > for_row or (self.tolerance is None and error > self.roundings[at % count])
        }

    def wrong_bases(self, trial: Trial) -> list[int]:
        """The outputs whose base value is wrong. It may round a few times, but not per leaf."""
        base, allowed = trial.answer.base or (), self.allowed_in_row(())
        if self.reference.as_sum.float32 and self.tolerance is None:
            allowed += link_error(max(map(abs, self.base)), FLOAT32_ROUNDING)
        return [at for at in range(-len(base), 0) if abs(base[at] - self.base[at]) > allowed]

    def allowed_in_row(self, expected: Output) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return shap_row_error(self.total_size(expected), self.typical_size, self._leaf_sizes[1])

    def total_size(self, numbers: Output) -> float:
        """The sum over the features of the largest size of a value."""
        count = len(self.scope.domains)
        return fsum([max(map(abs, numbers[at::count]), default=0) for at in range(count)])

    def calibrated(self, trials: Sequence[Trial]) -> Self:
        sizes = [self.total_size(trial.expected) for trial in trials]
        return evolve(self, typical_size=median(sizes or [0]))

    @cached_property
    def roundings(self) -> list[float]:
        """For each feature, the most that float32 could cost its value."""
        by_feature, score_size = self._leaf_sizes
        return [shap_feature_error(size, score_size) for size in by_feature]

    @cached_property
    def _leaf_sizes(self) -> tuple[list[float], float]:
        """The sum of the trees' largest leaves: below each feature's questions, and in all."""
        form = linear_form(self.reference.model)
        sizes, score_size = [0.0] * len(self.scope.domains), float(max(map(abs, form.base)))
        for term in form.terms:
            largest, by_feature = _largest_leaves(term.tree)
            score_size += abs(term.weight) * largest
            for feature, size in by_feature.items():
                sizes[feature] += abs(term.weight) * size
        return sizes, score_size


def _largest_leaves(tree: Tree) -> tuple[float, dict[int, float]]:
    by_feature: dict[int, float] = {}

    def on_branch(question: Question, left: float, right: float) -> float:
        by_feature[question.feature] = max(by_feature.get(question.feature, 0), left, right)
        return max(left, right)

    return fold(tree, lambda leaf: max(map(abs, leaf.value)), on_branch), by_feature


def shap_causes_of(quantity: Explanations, trials: Sequence[Trial]) -> Sequence[Diagnosed]:
    """A background row may be beside a threshold, so those mistakes can reach ordinary rows too."""
    right, wrong = partitioned(trials, quantity.is_right)
    diagnosis = Diagnosis(quantity, wrong, right).blaming(BASE_VALUE, quantity.agrees)
    steps: list[DiagnosisStep[Explanations]] = [
        try_common_mistakes,
        try_threshold_mistakes,
        _try_ordinary_rows,
        try_special_values,
    ]
    return diagnose(diagnosis, steps)


def _try_ordinary_rows(diagnosis: Diagnosis[Explanations]) -> Diagnosis[Explanations]:
    """A fault that ordinary rows meet affects the others too, and would hide their causes."""
    if not diagnosis.ordinary:
        return diagnosis
    quantity = diagnosis.quantity
    right = [trial for trial in diagnosis.right if not quantity.scope.kinds(trial.row)]
    cause = _ordinary_cause(quantity, sample(diagnosis.ordinary), sample(right))
    return diagnosis.blaming(cause, lambda trial: True)


def _ordinary_cause(
    quantity: Explanations, wrong: Sequence[Trial], right: Sequence[Trial]
) -> Cause:
    model, trials, count = quantity.reference.model, [*wrong, *right], len(quantity.scope.domains)
    errors = (error for trial in wrong for error in quantity.differences(trial).items())
    if all(size <= quantity.roundings[at % count] for at, size in errors):
        return ROUNDING
    if _sums_follow(quantity, trials, [sum(trial.expected[-count:]) for trial in trials]):
        return ATTRIBUTION
    linked = [output[-1] for output in quantity.reference.outputs([one.row for one in trials])]
    if link_of(model) and _sums_follow(quantity, trials, linked):
        return AFTER_THE_LINK
    if any(_confuses_categories(quantity, trial.row) for trial in wrong[:MOST_CATEGORY_ROWS]):
        return CATEGORY
    if (levels := max(map(depth, model.trees))) < DEEP:
        return NOT_ADDITIVE
    hint = f"; check whether the method loses its digits on a tree {levels} levels deep"
    return NOT_ADDITIVE._replace(reason=NOT_ADDITIVE.reason + hint)


def _sums_follow(quantity: Explanations, trials: Sequence[Trial], totals: Sequence[float]) -> bool:
    """Whether the sums of the explainer's values are these totals, less one base value."""
    count = len(quantity.scope.domains)
    gaps = [sum((t.answer.numbers or ())[-count:]) - total for t, total in zip(trials, totals)]
    allowed = 2 * max(quantity.allowed_in_row(trial.expected) for trial in trials)
    return max(gaps) - min(gaps) <= allowed and (len(gaps) > 1 or abs(gaps[0]) <= allowed)


def _confuses_categories(quantity: Explanations, row: Row) -> bool:
    """Vary one category of a row. Are two treated alike, or swapped, that should not be?"""
    for feature, domain in enumerate(quantity.scope.domains):
        categories = domain.feature.categories[:MOST_CATEGORIES]
        trials = ask(quantity, [Probe(with_value(row, feature, one)) for one in categories]).trials
        for one in trials:
            if not quantity.agrees(one) and any(
                quantity.agrees(one.expecting(other.expected))
                or (other.answer == one.answer and other.expected != one.expected)
                for other in trials
            ):
                return True
    return False
