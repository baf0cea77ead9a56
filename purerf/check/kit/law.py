"""A law is one sentence about a fitting function, a check of it, and the cases to try."""

from collections.abc import Callable
from inspect import cleandoc
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import frozen

from purerf.check.kit.adapter import Kind, Supports
from purerf.spec.data import Dataset

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Parameters: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[Any, Dataset, Parameters], None]


class ViolationError(AssertionError):
    """A law was broken."""

    def __init__(self, expected: object, given: object) -> None:
        super().__init__(f"expected {expected}, and got {given}")
        self.expected, self.given = expected, given


def expect(holds: object, expected: object, given: object) -> None:
    """Break the law unless something holds, and show both answers."""
    if not holds:
        raise ViolationError(expected, given)


def expect_equal(expected: object, given: object) -> None:
    """The commonest kind of `expect`."""
    expect(expected == given, expected, given)


@frozen
class Law:
    """`cases` raises `SkipError` if a backend does not support what the law is about."""

    name: str
    sentence: str
    check: Check
    cases: Callable[[Supports], "SearchStrategy[tuple[Dataset, Parameters]]"]
    kind: Kind = "tree"
    effort: float = 1
    """Its share of the usual number of examples."""
    shrinks: bool = True
    """False if the check is only meant for the very tables that `cases` gives."""


def law_of(check: Check, cases: Callable[[Supports], Any], **more: Any) -> Law:
    """A law with the name of its check, and the first paragraph of its docstring."""
    sentence = cleandoc(check.__doc__ or "").partition("\n\n")[0].replace("\n", " ")
    return Law(check.__name__, sentence, check, cases, **more)
