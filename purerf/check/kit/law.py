"""A law is one sentence about a fitting function, a check of it, and the cases to try it on."""

from collections.abc import Callable, Sequence
from inspect import cleandoc
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from attrs import frozen

from purerf.api.settings import Settings
from purerf.backends.adapter import Kind, Supports
from purerf.spec.data import Dataset
from purerf.spec.keys import Key

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from purerf.check.kit.subject import Subject

Parameters: TypeAlias = dict[str, Any]


class Case(NamedTuple):
    """A data set, and keyword arguments for a fitting function."""

    data: Dataset
    parameters: Parameters


class ViolationError(AssertionError):
    """A law was broken. Two violations with the same `symptom` may well have one cause."""

    def __init__(self, expected: object, given: object, symptom: str = "") -> None:
        super().__init__(f"expected {expected}, and got {given}")
        self.expected, self.given, self.symptom = expected, given, symptom


class InconclusiveError(AssertionError):
    """Something that decides a case is unknown. The message says what to supply."""


class SkipError(Exception):
    """A law does not apply to this backend."""


class UnsuitableError(SkipError):
    """One case does not apply to this backend, though others of the same law may."""


def expect(holds: object, expected: object, given: object, symptom: str = "") -> None:
    """Break the law unless something holds, and show both answers."""
    if not holds:
        raise ViolationError(expected, given, symptom)


def expect_equal(expected: object, given: object) -> None:
    """Break the law unless two things are equal."""
    expect(expected == given, expected, given)


def need(holds: object, what: str) -> None:
    """Skip a law unless the backend supports something."""
    if not holds:
        raise SkipError(f"it does not support {what}")


@frozen
class Drawn:
    """Small cases that Hypothesis draws."""

    strategy: Callable[[Supports], "SearchStrategy[Case]"]
    effort: float = 1
    """What multiplies the usual number of examples."""
    shrinks: bool = True
    """False if the check is meant only for the very tables that the strategy gives."""
    droppable: Sequence[str] = ()
    """The parameters that the check can do without, which shrinking tries to drop."""


@frozen
class Repeated:
    """A table that is built for one purpose, and tried under several keys."""

    build: Callable[[Supports, Key], Case]
    times: int = 1


# It makes the case of a size.
Build: TypeAlias = Callable[[Supports, Key, int], Case]


@frozen
class Ladder:
    """Cases of growing size. `build` makes a sound case of any size from the first rung up."""

    dimension: str
    """The field of `Sizes` that grows."""
    rungs: Sequence[int]
    build: Build


Check: TypeAlias = Callable[["Subject", Dataset, Parameters], None]
Trials: TypeAlias = Drawn | Repeated | Ladder


@frozen
class Law:
    """Its check and its trials raise `SkipError` if the law does not apply to a backend."""

    name: str
    sentence: str
    check: Check
    trials: Trials
    kind: Kind = "tree"


def law_of(check: Check, trials: Trials, kind: Kind = "tree") -> Law:
    """A law with the name of its check, and the first paragraph of its docstring."""
    sentence = cleandoc(check.__doc__ or "").partition("\n\n")[0].replace("\n", " ")
    return Law(check.__name__, sentence, check, trials, kind)


def only(names: Sequence[str], parameters: Settings) -> Parameters:
    """Those of the parameters that have one of these names."""
    return {name: value for name, value in parameters.items() if name in names}
