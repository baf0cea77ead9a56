"""The 32-bit Mersenne Twister (Matsumoto and Nishimura, 1998), for replaying a library's draws."""

from collections.abc import Iterator

_SIZE, _SHIFT = 624, 397


def twister(seed: int) -> Iterator[int]:
    """The outputs of C++'s `std::mt19937(seed)`, which are also those of NumPy's `RandomState`.

    >>> from purerf.backends.twister import twister
    >>> next(twister(5489))
    3499211612
    """
    state = [seed % 2**32]
    for index in range(1, _SIZE):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + index) % 2**32)
    while True:
        for index in range(_SIZE):
            joined = state[index] & 0x80000000 | state[(index + 1) % _SIZE] & 0x7FFFFFFF
            word = state[(index + _SHIFT) % _SIZE] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
            state[index] = word
            word ^= word >> 11
            word ^= word << 7 & 0x9D2C5680
            word ^= word << 15 & 0xEFC60000
            yield word ^ word >> 18
