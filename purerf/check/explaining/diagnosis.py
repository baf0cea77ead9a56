"""From thousands of mismatches to a few causes. Each cause is tested before it is named.

One kind of test makes a suspected mistake on our side, and sees whether our values are then the
explainer's. The other changes a row, and asks the explainer again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from attrs import Factory, define, evolve, field, frozen

from purerf.analysis.shap import shap_values
from purerf.api.predict import unchecked_outputs
from purerf.check.comparing.causes import HANDLED_DIFFERENTLY, Cause
from purerf.check.comparing.domain import Domain, Kind, special_kinds
from purerf.check.comparing.matching import in_float32, sample
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.suspects import threshold_slips
from purerf.check.explaining.replies import Explainer, Reply
from purerf.check.explaining.tolerance import Tolerance
from purerf.fast.explaining import RowValues, has_cover
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row
from purerf.spec.explanations.linear import linear_form, link_of
from purerf.spec.tree import depth

# Methods that divide features back out of a path are known to lose digits from about this depth.
DEEP = 30

# The test of a categorical feature tries at most so many of its categories, in so many rows.
MOST_CATEGORIES, MOST_CATEGORY_ROWS = 16, 4

NO_BACKGROUND = Cause("no-background", "the background is ignored, and the cover is used")
NEGATED = Cause("negated", "every sign is reversed, as for the other of two classes")
NOT_AVERAGED = Cause("not-averaged", "the trees are summed, and not averaged")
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
UNEXPLAINED = Cause("unexplained", "the values differ on rows that have several special values")


class Trial(NamedTuple):
    """A row, our values for it, and the explainer's."""

    row: Row
    expected: RowValues
    reply: Reply
    own: bool = False
    """Whether the user gave this row."""


class Group(NamedTuple):
    """The mismatches that have one cause. The first is the simplest."""

    cause: Cause
    trials: Sequence[Trial]


@frozen
class Expectation:
    """What an explainer should give, or what it would give if it made some mistake."""

    model: Model
    background: Sequence[Row] | Dataset | None
    factor: float = 1.0

    def values(self, rows: Sequence[Row]) -> Sequence[RowValues]:
        found = shap_values(self.model, rows, self.background).values
        if self.factor == 1:
            return found
        return [tuple(tuple(self.factor * x for x in one) for one in row) for row in found]


@define
class Diagnosis:
    """Each step moves the mismatches that it can explain from `wrong` to `groups`."""

    expectation: Expectation
    explainer: Explainer
    domains: Sequence[Domain]
    tolerance: Tolerance
    wrong: list[Trial]
    right: Sequence[Trial]
    groups: list[Group] = field(factory=list)
    _kinds_in: Callable[[Row], dict[int, Kind]] = field(
        init=False, default=Factory(lambda self: special_kinds(self.domains), takes_self=True)
    )

    def run(self) -> list[Group]:
        """Put each mismatch in one group."""
        self.wrong.sort(key=lambda trial: (len(self._kinds_in(trial.row)), len(repr(trial.row))))
        for step in self._try_mistakes, self._try_ordinary_rows, self._try_special_values:
            if self.wrong:
                step()
        return self.groups

    def _take(self, cause: Cause, chosen: Iterable[bool]) -> None:
        pairs = list(zip(self.wrong, chosen))
        self.wrong = [trial for trial, is_chosen in pairs if not is_chosen]
        if taken := [trial for trial, is_chosen in pairs if is_chosen]:
            self.groups.append(Group(cause, taken))

    def _reproduced(self, mistaken: Expectation, trials: Sequence[Trial]) -> list[bool]:
        values = mistaken.values([trial.row for trial in trials])
        return [self.tolerance.agrees(one, trial.reply) for one, trial in zip(values, trials)]

    def _try_mistakes(self) -> None:
        """The mistake that explains the most mismatches, if no agreeing row refutes it."""
        best, most, wrong = None, 0, sample(self.wrong)
        for cause, mistaken in _mistakes(self.expectation):
            count = sum(self._reproduced(mistaken, wrong))
            if count > most and all(self._reproduced(mistaken, sample(self.right))):
                best, most = (cause, mistaken), count
        if best:
            self._take(best[0], self._reproduced(best[1], self.wrong))

    def _try_ordinary_rows(self) -> None:
        """A fault that ordinary rows meet affects the others too, and would hide their causes."""
        if ordinary := [trial for trial in self.wrong if not self._kinds_in(trial.row)]:
            self._take(self._ordinary_cause(sample(ordinary)), [True] * len(self.wrong))

    def _ordinary_cause(self, wrong: Sequence[Trial]) -> Cause:
        model = self.expectation.model
        if all(self.tolerance.is_float32_rounding(one.expected, one.reply) for one in wrong):
            return ROUNDING
        trials = [*wrong, *sample([one for one in self.right if not self._kinds_in(one.row)])]
        if self._sums_follow(trials, [_last_sum(trial.expected) for trial in trials]):
            return ATTRIBUTION
        linked = [
            output[-1] for output in unchecked_outputs(model, [trial.row for trial in trials])
        ]
        if link_of(model) and self._sums_follow(trials, linked):
            return AFTER_THE_LINK
        if any(self._confuses_categories(trial.row) for trial in wrong[:MOST_CATEGORY_ROWS]):
            return CATEGORY
        if (levels := max(map(depth, model.trees))) < DEEP:
            return NOT_ADDITIVE
        hint = f"; check whether the method loses its digits on a tree {levels} levels deep"
        return NOT_ADDITIVE._replace(reason=NOT_ADDITIVE.reason + hint)

    def _sums_follow(self, trials: Sequence[Trial], totals: Sequence[float]) -> bool:
        """Whether the sums of the explainer's values are these totals, less one base value."""
        gaps = [_last_sum(trial.reply.values) - total for trial, total in zip(trials, totals)]
        allowed = 2 * max(self.tolerance.for_row(trial.expected) for trial in trials)
        return max(gaps) - min(gaps) <= allowed and (len(gaps) > 1 or abs(gaps[0]) <= allowed)

    def _confuses_categories(self, row: Row) -> bool:
        """Vary one category of a row. Are two treated alike, or swapped, that should not be?"""
        for feature, domain in enumerate(self.domains):
            categories = domain.feature.categories[:MOST_CATEGORIES]
            trials = self._tried([(*row[:feature], one, *row[feature + 1 :]) for one in categories])
            for one in trials:
                if not self.tolerance.agrees(one.expected, one.reply) and any(
                    self.tolerance.agrees(other.expected, one.reply)
                    or (other.reply == one.reply and other.expected != one.expected)
                    for other in trials
                ):
                    return True
        return False

    def _try_special_values(self) -> None:
        """Make one kind of value ordinary at a time, and see whether the explainer then agrees."""
        zero_within = self.domains[0].source.zero_within
        for kind in get_args(Kind):
            changed = {trial.row: self._without(kind, trial.row) for trial in self.wrong}
            controls = self._tried(list({new: 0 for old, new in changed.items() if new != old}))
            cured = {one.row for one in controls if self.tolerance.agrees(one.expected, one.reply)}
            cause = Cause(kind, HANDLED_DIFFERENTLY[kind].format(zero_within=zero_within))
            self._take(cause, [changed[trial.row] in cured for trial in self.wrong])
        self._take(UNEXPLAINED, [True] * len(self.wrong))

    def _without(self, unwanted: Kind, row: Row) -> Row:
        values = list(row)
        for feature, kind in self._kinds_in(row).items():
            if kind == unwanted:
                domain = self.domains[feature]
                beside = domain.ordinary_beside(row[feature]) if kind == "threshold" else None
                values[feature] = beside or domain.usual
        return in_float32(tuple(values)) if self.domains[0].float32_only else tuple(values)

    def _tried(self, rows: Sequence[Row]) -> list[Trial]:
        if not rows:
            return []
        trials = zip(rows, self.expectation.values(rows), self.explainer.replies(rows))
        return [Trial(row, ours, reply) for row, ours, reply in trials if isinstance(reply, Reply)]


def _mistakes(right: Expectation) -> Iterator[tuple[Cause, Expectation]]:
    model, form = right.model, linear_form(right.model)
    if right.background is not None and has_cover(form):
        yield NO_BACKGROUND, evolve(right, background=None)
    if len(model.schema.labels) == 2:
        yield NEGATED, evolve(right, factor=-1.0)
    if model.rounds > 1 and form.terms[0].weight * model.rounds == 1:
        yield NOT_AVERAGED, evolve(right, factor=model.rounds)
    for slip in threshold_slips(Reference(model)):
        yield slip.cause, evolve(right, model=slip.reference.model)


def _last_sum(values: RowValues) -> float:
    return sum(by_output[-1] for by_output in values)
