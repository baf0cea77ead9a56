"""Match a model's labels with those of a table, another model or a command line."""

from collections.abc import Sequence

from purerf.spec.data import Label


def matched_labels(given: Sequence[Label], known: Sequence[Label]) -> dict[Label, Label] | None:
    """For each given label, the model's label that it stands for. None if they do not match.

    A library that knows its labels only as 0, 1, 2... was given them in ascending order.

    >>> from purerf.api.labels import matched_labels
    >>> matched_labels(["no"], ["no", "yes"]), matched_labels(["no", "yes"], [0, 1])
    ({'no': 'no'}, {'no': 0, 'yes': 1})
    >>> matched_labels(["yes"], [0, 1]) is None
    True
    """
    if set(given) <= set(known):
        return {label: label for label in given}
    if list(known) == list(range(len(given))):
        return dict(zip(given, known))
    return None


def labels_by_text(labels: Sequence[Label]) -> dict[str, Label]:
    """Each label under the text that stands for it in CSV and on a command line.

    >>> from purerf.api.labels import labels_by_text
    >>> labels_by_text([0, 1])
    {'0': 0, '1': 1}
    """
    return {str(label): label for label in labels}
