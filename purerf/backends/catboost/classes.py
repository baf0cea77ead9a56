"""CatBoost keeps its classes in any order, and purerf keeps its labels in ascending order."""

from collections.abc import Sequence
from typing import Any

from purerf.backends.building import labels_of
from purerf.spec.data import Label
from purerf.spec.support.errors import UnsupportedError


def sorted_classes(stored: Any) -> tuple[tuple[Label, ...], list[int]]:
    """The labels, and CatBoost's position for each. `stored` is the model's `class_params`."""
    codes, names = stored["class_to_label"], stored["class_names"] or stored["class_to_label"]
    if codes != list(range(len(names))) or stored["classes_count"] not in (0, len(names)):
        raise UnsupportedError("a CatBoost model with classes that it never saw is not supported")
    order = sorted(range(len(names)), key=names.__getitem__)
    return labels_of([names[at] for at in order]), order


def in_label_order(order: Sequence[int], scores: Sequence[float]) -> tuple[float, ...]:
    """CatBoost's scores as purerf's. A lone score favours the second of two classes.

    >>> from purerf.backends.catboost.classes import in_label_order
    >>> in_label_order([2, 0, 1], [5.0, 6.0, 7.0]), in_label_order([1, 0], [5.0])
    ((7.0, 5.0, 6.0), (-5.0,))
    """
    if len(scores) > 1:
        return tuple([scores[at] for at in order])
    return (-scores[0],) if list(order) == [1, 0] else (scores[0],)
