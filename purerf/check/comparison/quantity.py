"""A quantity is what a backend is asked for: a row's prediction, or its SHAP values."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Generic, NamedTuple, Self, TypeAlias, TypeVar

from attrs import field, frozen

from purerf.check.comparison.causes import Cause
from purerf.check.inputs.domains import Scope
from purerf.check.inputs.probes import Probe
from purerf.check.reference import Address, Reference, distance
from purerf.spec.data import Row, Value
from purerf.spec.predict import Output
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import USUAL_QUANTILE, spread_of_outputs

# The user's function. It may return any library's arrays.
UserFunction: TypeAlias = Callable[[list[Row]], object]

Item = TypeVar("Item")
AnyQuantity = TypeVar("AnyQuantity", bound="Quantity")


class Answer(NamedTuple):
    """What the backend gave for one row. Of two classes, it may give only the second's numbers."""

    numbers: Output | None = None
    label: Value = None
    base: Output | None = None
    """The base value of each output, which an explainer may add."""


class Trial(NamedTuple):
    """A row, the model's numbers for it, and the backend's answer."""

    probe: Probe
    expected: Output
    answer: Answer
    own: bool = False
    """Whether the row is one of the user's."""

    @property
    def row(self) -> Row:
        return self.probe.row

    @property
    def gap(self) -> float:
        numbers = self.answer.numbers
        return distance(self.expected[-len(numbers) :], numbers) if numbers else 0.0

    def expecting(self, expected: Output) -> "Trial":
        """The same answer, held against other numbers."""
        return Trial(Probe(self.row), expected, self.answer, self.own)


class Mistake(NamedTuple, Generic[AnyQuantity]):
    """A cause, and the quantity as it would be if the model made that mistake."""

    cause: Cause
    quantity: AnyQuantity
    moved: Callable[[float], float] = float
    """Where the mistake moves each threshold to."""


@frozen(eq=False)
class Quantity:
    """A model, the rows that are covered, and a function that should agree with it on them."""

    reference: Reference
    scope: Scope
    function: UserFunction
    target: tuple[int, int] | None = field(default=None, kw_only=True)
    """If the function answers for several targets: the model's position, and their number."""

    def __attrs_post_init__(self) -> None:
        if not callable(self.function):
            kind = type(self.function).__name__
            raise ParameterError(f"the backend must be a function of a list of rows, not a {kind}")

    def expected(self, probes: Sequence[Probe]) -> Sequence[Output]:
        """The model's numbers for each row."""
        raise NotImplementedError

    def parsed(self, result: object, count: int) -> list[Answer]:
        """What the function returned for so many rows. A wrong shape is a `ValueError`."""
        raise NotImplementedError

    def agrees(self, trial: Trial) -> bool:
        """Whether the numbers agree, to rounding. A label counts only if there are no numbers."""
        raise NotImplementedError

    def is_right(self, trial: Trial) -> bool:
        """Whether all of the answer agrees, with its label or its base value."""
        raise NotImplementedError

    def allowance(self, trials: Sequence[Trial]) -> float:
        """The largest error that would have been put down to rounding on these rows."""
        raise NotImplementedError

    def has_unexplained_error(self, trial: Trial, size: float) -> bool:
        """Whether an answer is off by more than a size, and no known arithmetic gives it."""
        raise NotImplementedError

    def spread(self, trials: Sequence[Trial]) -> float:
        """The typical spread of the model's numbers for some rows."""
        return spread_of_outputs([trial.expected for trial in trials], are_probabilities=False)

    def mistakes(self, wrong: Sequence[Trial]) -> Iterator[Mistake[Self]]:
        """The common mistakes that change every row. `wrong` are mismatches on ordinary rows."""
        raise NotImplementedError

    def as_shown(self, expected: Output) -> object:
        """What to show of the model's numbers for a row that got no answer."""
        return None

    def wrong_turn(self, trial: Trial, features: Collection[int]) -> Address | None:
        """A node about one of these features, if a wrong turn there is seen to give the answer."""
        return None

    def reproduces(self, trial: Trial, numbers: Output) -> bool:
        """Whether numbers that some mistake would give are the backend's, and not the model's."""
        mistaken = trial.expecting(numbers)
        is_nearer = trial.answer.numbers is None or mistaken.gap < trial.gap / 2
        return is_nearer and self.agrees(mistaken)


def sample(items: Sequence[Item], size: int = 1000) -> Sequence[Item]:
    """Some items, evenly spaced. A conclusion about many rows is drawn from these."""
    return items[:: max(1, len(items) // size)]


def usual_gap(trials: Sequence[Trial]) -> float:
    gaps = sorted(trial.gap for trial in trials)
    return gaps[int(len(gaps) * USUAL_QUANTILE)] if gaps else 0.0


def partitioned(
    items: Sequence[Item], holds: Callable[[Item], object]
) -> tuple[list[Item], list[Item]]:
    """The items for which something holds, and the others."""
    chosen: list[Item] = []
    others: list[Item] = []
    for item in items:
        (chosen if holds(item) else others).append(item)
    return chosen, others
