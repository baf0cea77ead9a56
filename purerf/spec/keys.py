"""Keys: randomness as a pure function.

There is no generator whose state moves on. A key names an endless stream of bytes, which is
SHAKE128 (FIPS 202) of the key, and it names child keys, whose streams are unrelated to it.
Each tree and each node has a key of its own, so they can be grown in any order, on any
machine, in any language. All integers are encoded with their least significant byte first.
"""

from hashlib import shake_128
from struct import unpack

from attrs import frozen

from purerf.spec.errors import ParameterError


@frozen
class Key:
    """A 128-bit integer. The same key always gives the same draws.

    >>> Key(42)
    Key(seed=42)
    """

    seed: int

    def __attrs_post_init__(self) -> None:
        if type(self.seed) is not int or not 0 <= self.seed < 2**128:
            raise ParameterError(f"a seed is an int from 0 to 2**128 - 1, not {self.seed!r}")


def child(key: Key, index: int) -> Key:
    """The first 16 bytes of SHAKE128 of the key's 16 bytes followed by the index's 8.

    >>> child(Key(1), 2).seed.to_bytes(16, "little") == shake_128(
    ...     bytes([1] + [0] * 15 + [2] + [0] * 7)).digest(16)
    True
    """
    message = key.seed.to_bytes(16, "little") + index.to_bytes(8, "little")
    return Key(int.from_bytes(shake_128(message).digest(16), "little"))


def words(key: Key, count: int) -> tuple[int, ...]:
    """The start of the key's stream, as 64-bit integers. Asking for more only adds to the end.

    >>> words(Key(0), 3)
    (13402537867906879119, 7527734924183243991, 17613986187875755013)
    """
    return unpack(f"<{count}Q", shake_128(key.seed.to_bytes(16, "little")).digest(8 * count))


def draws(key: Key, size: int, count: int) -> list[int]:
    """Draw `count` times from `range(size)`, with replacement.

    A draw is a word modulo `size`. The few words past the last whole multiple of `size` would
    favour small results, so they are skipped.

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

    >>> permutation(Key(0), 10, 3)  # Positions 9 of 10, then 0 of 9, then 5 of 8.
    [9, 0, 6]
    """
    remaining = list(range(size))
    return [remaining.pop(word % len(remaining)) for word in words(key, count)]
