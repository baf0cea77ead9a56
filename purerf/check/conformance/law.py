"""A law is one sentence about a fitting function, a check of it, and the cases to try it on."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from attrs import field, frozen

from purerf.backends.adapter import ModelKind, Supports
from purerf.check.case import Case, Parameters
from purerf.check.conformance.subject import Subject
from purerf.spec.data import Dataset
from purerf.spec.keys import Key

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


@frozen
class Drawn:
    """Small cases that Hypothesis draws."""

    strategy: Callable[[Supports], "SearchStrategy[Case]"]
    effort: float = 1
    """What multiplies the usual number of examples."""
    shrinks: bool = field(default=True, kw_only=True)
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


LawCheck: TypeAlias = Callable[[Subject, Dataset, Parameters], None]
Trials: TypeAlias = Drawn | Repeated | Ladder


@frozen
class Law:
    """Its check and its trials raise `SkipError` if the law does not apply to a backend."""

    name: str
    sentence: str
    kind: ModelKind
    check: LawCheck
    trials: Trials
    family: str = ""


EXTREMES = "extreme values"  # The family whose failures do the least harm.
