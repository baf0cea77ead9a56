"""Two small problems on the unit square, drawn by key, on which trees can be pictured."""

from collections.abc import Callable

from purerf.api import parameters
from purerf.api.datasets import classification
from purerf.api.parameters import NO_KEY
from purerf.spec.data import Dataset
from purerf.spec.keys import Key, words
from purerf.spec.support.errors import ParameterError


def noisy_diagonal(key: Key = NO_KEY, size: int = 60, noise: float = 0.1) -> Dataset:
    """Label 1 above the diagonal, which a tree can only follow as a staircase.

    Each label is flipped with chance `noise`, so no model is right more than 1 - noise of the time.

    >>> import purerf as rf
    >>> rf.noisy_diagonal(rf.Key(0))
    <Dataset: classification, 60 x 2>
    """
    return _on_the_square(lambda x, y: y > x, key, size, noise)


def xor(key: Key = NO_KEY, size: int = 60, noise: float = 0.0) -> Dataset:
    """Label 1 in two opposite quarters. Neither feature predicts it alone.

    >>> import purerf as rf
    >>> data = rf.xor(rf.Key(0))
    >>> all(label == ((x > 0.5) != (y > 0.5)) for (x, y), label in zip(data.rows, data.targets))
    True
    """
    return _on_the_square(lambda x, y: (x > 0.5) != (y > 0.5), key, size, noise)


def _on_the_square(
    rule: Callable[[float, float], bool], key: Key, size: int, noise: float
) -> Dataset:
    parameters.check_key(key)
    if parameters.not_negative("noise", noise) > 1:
        raise ParameterError(f"noise must be a probability, from 0 to 1, not {noise!r}")
    uniform = [(word >> 11) / 2**53 for word in words(key, 3 * parameters.whole("size", size, 1))]
    rows = list(zip(uniform[::3], uniform[1::3]))
    labels = [int(rule(*row) != (flip < noise)) for row, flip in zip(rows, uniform[2::3])]
    return classification(rows, labels, names=["x", "y"], target="label")
