"""The record that describes one library: how to recognise and read its models, and its rules."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar

from attrs import field, frozen

from purerf.api.datasets import Rows
from purerf.backends.handed_over import handed_over_replay
from purerf.backends.profile import DOUBLE_PRECISION, Profile
from purerf.backends.replay import Replay
from purerf.spec.complete_models.model import Method, Model
from purerf.spec.data import Dataset, Schema
from purerf.spec.support.errors import ParameterError, UnsupportedError

Content = TypeVar("Content")

# The training parameters that the user supplies, because the source does not record them.
Given: TypeAlias = Mapping[str, Any]

# Rows that the user has at hand, or a function that reads them from a file for a given schema.
TableAtHand: TypeAlias = Rows | Dataset | Callable[[Schema], Rows]

# The name under which a reader is given such a table.
TABLE = "table at hand"


class IdleKeywordError(ParameterError):
    """A keyword is for this model's library, but this model has nothing that it could describe."""


@frozen
class Format(Generic[Content]):
    """One form in which a library saves its models."""

    recognises: Callable[[Content], bool]
    read: Callable[[Content, Given], Model]


def unreadable(recognises: Callable[[Content], bool], advice: str) -> Format[Content]:
    """A form that purerf does not read. `advice` says what it is, and what to save instead."""

    def refuse(content: Content, given: Given) -> Model:
        raise UnsupportedError(advice)

    return Format(recognises, refuse)


@frozen
class Backend:
    """A library. Each has a folder, whose `BACKEND` is one of these."""

    name: str
    """The name that its models record as their source."""
    package: str
    """The Python package that defines its live objects."""
    read_live: Callable[[Any, Given], Model]
    files: tuple[Format[bytes], ...] = ()
    """Its files that are not JSON."""
    documents: tuple[Format[Any], ...] = ()
    """Its JSON files, once they are parsed into a dict or a list."""
    keywords: tuple[str, ...] = ()
    """What its readers take that decides how a model predicts, and that no other reader takes."""
    profiles: Mapping[tuple[int, int], Profile] = field(factory=lambda: {(0, 0): DOUBLE_PRECISION})
    """Its conventions, under the first version that each profile is for."""
    replay: Callable[[Model, Dataset, Profile], Replay] = handed_over_replay
    """How it would train a model on a table, for an audit."""
    method_profiles: Mapping[Method, Profile] = field(factory=dict)
    """The conventions of a method of training that shares no code with its others."""

    def profile_at(self, version: str) -> Profile:
        """The conventions of a version, or of the newest if the version is not known."""
        wanted = tuple(int(part) for part in version.split(".")[:2] if part.isdecimal())
        known = [first for first in self.profiles if first <= wanted or len(wanted) < 2]
        return self.profiles[max(known)]
