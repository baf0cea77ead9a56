"""What a model records about the library that it came from. purerf's own models need none of it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from attrs import evolve, field, frozen

# A value of another library's setting: null, a boolean, a number, text, or a tuple of those.
Setting: TypeAlias = Any


@frozen
class Source:
    """Where a model came from, and which inputs it takes there."""

    library: str = "unknown"
    version: str = ""
    float32_inputs: bool = False
    """Whether the library rounds its inputs to float32."""
    float32_only: bool = False
    """Whether it can only receive float32."""
    accepts_missing: bool = True
    accepts_unseen_names: bool = True
    absent_is_missing: bool = False
    """Whether an absent cell of a sparse matrix is a missing value, and not a zero."""
    largest_input: float | None = None
    """If None, even infinities are accepted."""
    zero_within: float = 0.0
    """The library reads a value of at most this size as zero."""
    easily_lost: str = ""
    """Something in the model that a converter may overlook, such as early stopping."""
    settings: tuple[tuple[str, Setting], ...] = ()
    """Facts about its training that `Training` has no field for, as names and values."""
    bags: tuple[Sequence[int], ...] | None = field(default=None, repr=False)
    """The rows that the library drew for each tree, if it recorded them."""
    subspaces: tuple[Sequence[int], ...] | None = field(default=None, repr=False)
    """The features that it gave to each tree, likewise."""
    extras: Mapping[str, object] = field(factory=dict, eq=False, repr=False)
    """What only a live estimator can supply, such as its bin edges. This is not saved."""

    def of_first_trees(self, count: int) -> "Source":
        bags, subspaces = self.bags, self.subspaces
        return evolve(self, bags=bags and bags[:count], subspaces=subspaces and subspaces[:count])
