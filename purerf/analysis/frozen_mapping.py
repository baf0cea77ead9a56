"""A dictionary that cannot be changed, for the fields of results."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Name = TypeVar("Name")
Item = TypeVar("Item")


class FrozenMapping(Mapping[Name, Item]):
    """Unlike `types.MappingProxyType`, it can be hashed and pickled, and prints as a dictionary."""

    def __init__(self, pairs: Iterable[tuple[Name, Item]]) -> None:
        self._items = dict(pairs)

    def __getitem__(self, name: Name) -> Item:
        return self._items[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)
