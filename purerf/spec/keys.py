"""Keys: randomness as a pure function.

A key takes the place of `random_state`, as it does in JAX. It is a seed followed by a path of
indices, and it never changes. Hashing it with SHAKE128 (FIPS 202) gives an endless stream of
random 64-bit integers, called words. Each tree and each node has a key of its own, so they can
be grown in any order, on any machine and in any language, with the same result.
"""

from collections.abc import Sequence
from hashlib import shake_128
from struct import unpack
from typing import Self

from purerf.spec.support.errors import ParameterError


class Key(bytes):
    """The 16 bytes of a seed, followed by 4 for each index. Integers are little-endian.

    >>> from purerf.spec.keys import Key
    >>> Key(42, 1).hex(" ", 4)
    '2a000000 00000000 00000000 00000000 01000000'
    """

    __slots__ = ()

    def __new__(cls, seed: int, *path: int) -> Self:
        if type(seed) is not int or not 0 <= seed < 2**128:
            raise ParameterError(f"a seed is a Python int from 0 to 2**128 - 1, not {seed!r}")
        if not all(type(index) is int and 0 <= index < 2**32 for index in path):
            raise ParameterError(f"a key's path holds ints from 0 to 2**32 - 1, not {path!r}")
        indices = b"".join(index.to_bytes(4, "little") for index in path)
        return bytes.__new__(cls, seed.to_bytes(16, "little") + indices)

    @property
    def seed(self) -> int:
        return int.from_bytes(self[:16], "little")

    def __getnewargs__(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.seed, *unpack(f"<{len(self) // 4 - 4}I", self[16:])

    def __repr__(self) -> str:
        return f"Key({', '.join(map(str, self.__getnewargs__()))})"

    __str__ = __repr__


def child(key: Key, index: int) -> Key:
    """The key with one more index on its path.

    >>> from purerf.spec.keys import Key, child
    >>> child(Key(42, 1), 7)
    Key(42, 1, 7)
    """
    return bytes.__new__(Key, key + index.to_bytes(4, "little"))


def optional_child(key: Key | None, index: int) -> Key | None:
    """A model that draws nothing has no key, and then nor do its trees and nodes."""
    return None if key is None else child(key, index)


def words(key: Key, count: int) -> tuple[int, ...]:
    """The first words of the key's stream. A larger count extends the list.

    >>> from purerf.spec.keys import Key, words
    >>> words(Key(0), 3)
    (13402537867906879119, 7527734924183243991, 17613986187875755013)
    """
    return unpack(f"<{count}Q", shake_128(key).digest(8 * count))


def draws(key: Key, size: int, count: int) -> list[int]:
    """Draw `count` times from `range(size)`, with replacement.

    A draw is a word modulo `size`. The few words past the last whole multiple of `size` would
    favour small results, so they are skipped.

    >>> from purerf.spec.keys import Key, draws
    >>> draws(Key(0), 10, 3)  # The last digits of the words above.
    [9, 1, 3]
    """
    limit = 2**64 - 2**64 % size
    length = count
    while len(drawn := [word % size for word in words(key, length) if word < limit]) < count:
        length *= 2
    return drawn[:count]


def permutation(key: Key, size: int, count: int) -> list[int]:
    """The first `count` items of a shuffled `range(size)`. Each word picks one of those left.

    No word is skipped here, so an item's chance may be off by up to 2**-64.

    >>> from purerf.spec.keys import Key, permutation
    >>> permutation(Key(0), 10, 3)  # Of those that remain: position 9, then 0, then 5.
    [9, 0, 6]
    """
    remaining = list(range(size))
    return [remaining.pop(word % len(remaining)) for word in words(key, count)]


def shuffled(key: Key, rows: Sequence[int]) -> list[int]:
    """Shuffle rows by sorting them on one word each. For long lists `permutation` is slow.

    >>> from purerf.spec.keys import Key, shuffled
    >>> shuffled(Key(0), [10, 11, 12])  # The second word is the least, and the third the most.
    [11, 10, 12]
    """
    return [row for _, row in sorted(zip(words(key, len(rows)), rows))]
