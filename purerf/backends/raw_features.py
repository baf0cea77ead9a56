"""What a raw feature of a pipeline is, given all the columns that are made from it.

It is categorical if it reaches only encoders. Otherwise it is numeric, and its floats are divided
into runs on which every column is monotone.
"""

from collections.abc import Sequence
from math import inf, isfinite, nextafter
from typing import NamedTuple

from attrs import evolve

from purerf.backends.columns import Column, Step, unseen_beside
from purerf.spec.complete_models.folding import Answers, Run, category_answers, number_answers
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Feature, Value
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.errors import UnsupportedError

_ALL_FLOATS: Sequence[Run] = (-inf, nextafter(0, -inf)), (0.0, inf)


class RawFeature(NamedTuple):
    """A feature, the values that its pipeline takes, and those that stand for others."""

    feature: Feature
    takes: Range
    missing: Value = None
    """A value that goes where a missing one does. It is another if that one is refused."""
    unseen: Value = None
    """Likewise, for a category that no step knows."""
    runs: Sequence[Run] = ()
    marker: tuple[float, float] | None = None
    """Numbers that every column treats as missing."""

    def answers(self, column: Column, questions: Sequence[Question]) -> list[Answers]:
        """How the answers to some questions about one of its columns depend on it."""
        at, convert = column.feature, column.convert
        if self.feature.kind == "numeric":
            return number_answers(at, convert, self.runs, self.missing, questions)
        stand_ins = self.unseen, self.missing
        return category_answers(at, convert, self.feature.categories, stand_ins, questions)


def raw_feature(name: str, columns: Sequence[Column]) -> RawFeature:
    """A feature that no step reads is categorical with no categories, so it takes any value."""
    leading = [step for column in columns for step in column.leading_steps]
    takes = Range(
        missing=all(column.takes(None) for column in columns),
        whole=any(step.takes.whole for step in leading),
        float32=any(step.takes.float32 for step in leading),
    )
    categories = {value for step in set(leading) for value in step.special}
    is_encoded = all(column.leading_steps[-1].others != "monotone" for column in columns)
    if not columns or (categories and is_encoded):
        return _categorical(Feature(name, "categorical", _sorted(name, categories)), columns, takes)
    return _numeric(Feature(name), columns, takes)


def _sorted(name: str, categories: set[Category]) -> tuple[Category, ...]:
    if len({isinstance(one, str) for one in categories}) > 1:
        raise UnsupportedError(f"{name!r} is not supported: its categories mix text and numbers")
    return tuple(sorted(categories))


def _categorical(feature: Feature, columns: Sequence[Column], takes: Range) -> RawFeature:
    unseen = unseen_beside(feature.categories)
    if not all(column.takes(unseen) for column in columns):
        takes, unseen = evolve(takes, members=frozenset(feature.categories)), feature.categories[0]
    return RawFeature(feature, takes, None if takes.missing else unseen, unseen)


def _numeric(feature: Feature, columns: Sequence[Column], takes: Range) -> RawFeature:
    runs = _ALL_FLOATS
    for column in columns:
        for count, step in enumerate(column.steps):
            runs = _taken(step, evolve(column, steps=column.steps[:count]), runs)
            if not runs:
                raise UnsupportedError(f"the pipeline takes no number for {feature.name!r}")
    points = frozenset(low for low, high in runs if low == high)
    members = points if len(points) == len(runs) else None
    takes = evolve(takes, low=runs[0][0], high=runs[-1][1], members=members)
    raw = RawFeature(feature, takes, None if takes.missing else runs[-1][1], runs=runs)
    return _with_marker(raw, columns)


def _taken(step: Step, before: Column, runs: Sequence[Run]) -> Sequence[Run]:
    """Divide the runs where a step may turn or refuse, and keep those that it takes."""
    questions = [AtMost(0, cut) for cut in step.cuts]
    found = number_answers(0, before.convert, runs, runs[0][0], questions)
    cuts = sorted({threshold for answers in found for threshold in answers.thresholds})
    divided: list[Run] = []
    for low, high in runs:
        inside = [cut for cut in cuts if low <= cut < high]
        divided += zip([low, *(nextafter(cut, inf) for cut in inside)], [*inside, high])
    takes = evolve(step.takes, whole=False, float32=False)
    values = before.convert([low for low, _ in divided])
    return [run for run, value in zip(divided, values) if value in takes]


def _with_marker(raw: RawFeature, columns: Sequence[Column]) -> RawFeature:
    """A number that is missing in every column is read as missing, which saves copying subtrees."""
    marked = [run for run in raw.runs if all(_goes_missing(one, run[0]) for one in columns)]
    if not marked:
        return raw
    low, high = marked[0][0], marked[-1][1]
    others = [run for run in raw.runs if not low <= run[0] <= high]
    missing = None if raw.takes.missing else low
    is_one_span = others and len(marked) + len(others) == len(raw.runs) and isfinite(high - low)
    if is_one_span and all(len({*one.convert([low, high, missing])}) == 1 for one in columns):
        return raw._replace(missing=missing, runs=others, marker=(low, high))
    return raw


def _goes_missing(column: Column, number: float) -> bool:
    prefixes = (column.steps[: count + 1] for count in range(len(column.steps)))
    return any(evolve(column, steps=steps).convert([number])[0] is None for steps in prefixes)
