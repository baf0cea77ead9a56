"""Where two probabilities round to the same float, some libraries choose by the raw scores."""

from collections.abc import Sequence
from math import inf, nextafter
from typing import Literal, TypeAlias

# What a library reads its label from. "ties up" gives a score of exactly 0 to the second class.
LabelRule: TypeAlias = Literal["probabilities", "scores", "scores, ties up"]


def with_ties_broken(
    output: tuple[float, ...], scores: Sequence[float], rule: LabelRule
) -> tuple[float, ...]:
    """If the library's label would lose a tie, its probability is raised by one float step."""
    if rule == "probabilities" or len(output) == 1:
        return output
    if len(scores) > 1:
        label = scores.index(max(scores))
    else:
        label = int(scores[0] >= 0 if rule == "scores, ties up" else scores[0] > 0)
    if output.index(max(output)) == label:
        return output
    return *output[:label], nextafter(max(output), inf), *output[label + 1 :]
