"""Ordinary noisy tables of any size, on which many splits gain nearly the same.

A search that is only nearly right passes the `ladder_tables`, whose best split is obvious. Here it
takes the runner-up at some node, which an audit of its model shows.
"""

from collections.abc import Sequence

from attrs import evolve

from purerf.backends.adapter import Supports
from purerf.check.case import Case
from purerf.check.conformance.ladder_tables import table_for, tasks_of
from purerf.check.conformance.law import Build
from purerf.check.conformance.violations import need
from purerf.spec.data import Row, Task
from purerf.spec.keys import Key, child, draws

DEPTH = 3
LEVELS = 2**16

# Of the targets' standard deviation, this is about half a float32 rounding.
NUDGE = 2.0**-19


def _levels(key: Key, columns: int, size: int) -> list[tuple[int, ...]]:
    return list(zip(*(draws(child(key, column), LEVELS, size) for column in range(columns))))


def _row(supports: Supports, levels: Sequence[int]) -> Row:
    """Numbers on both sides of zero, with as many distinct values as the backend can search."""
    values = min(supports.largest.values or LEVELS, LEVELS)
    need(values >= 16, "enough values for a race")
    return tuple((level * values // LEVELS - values // 3) / 8 for level in levels)


def _case(supports: Supports, rows: Sequence[Row], scores: Sequence[float], classes: int) -> Case:
    """The targets are the scores, or for `classes` above 0, the quantiles that they lie in."""
    task: Task = "classification" if classes else "regression"
    need(task in tasks_of(supports), task)
    if not classes:
        return table_for(supports, rows, scores, task, max_depth=DEPTH)
    rank = {score: place for place, score in enumerate(sorted(set(scores)))}
    labels = [rank[score] * classes // len(rank) for score in scores]
    return table_for(supports, rows, labels, task, max_depth=DEPTH)


def _score(levels: Sequence[int]) -> float:
    """Every level counts the same, and one more than there are features is the noise."""
    return 1 + sum(levels) // 64 / 8


def race(classes: int = 0, criterion: str = "", having: str = "") -> Build:
    """Rows come in pairs that differ by a swap of the first two features, and by a nudge.

    So those two features gain the same to about eight digits, at every threshold of the root.
    """

    def case(supports: Supports, key: Key, size: int) -> Case:
        key = child(key, size)  # Otherwise the same feature would win at most rungs.
        levels = _in_pairs(key, size)
        step = NUDGE if supports.outputs == "float64" else 0
        nudges = [step * nudge for nudge in draws(child(key, 4), 2, size)]
        scores = [_score(row) + (0 if classes else nudge) for row, nudge in zip(levels, nudges)]
        rows = [_row(supports, row[:3]) for row in levels]
        most = min(classes, supports.largest.classes or classes)
        data, parameters = _case(supports, rows, scores, most)
        if having == "weights":
            need(supports.weights, "weights")
            weights = [1 + row[3] % 8 / 4 + nudge / 32 for row, nudge in zip(levels, nudges)]
            data = evolve(data, weights=tuple(weights))
        if having == "missing_values":
            need(supports.missing, "missing values")
            data = evolve(data, rows=tuple(map(_with_gaps, rows, levels)))
        if criterion:
            need(criterion in supports.criteria, criterion)
            parameters["criterion"] = criterion
        return Case(data, parameters)

    return case


def _in_pairs(key: Key, size: int) -> list[tuple[int, ...]]:
    """With an odd size, the last row has no partner, so its first two levels are equal."""
    *pairs, (last, _, *others) = _levels(key, 4, size // 2 + 1)
    levels = [row for a, b, *rest in pairs for row in ((a, b, *rest), (b, a, *rest))]
    return [*levels, (last, last, *others)][:size]


def _with_gaps(row: Row, levels: Sequence[int]) -> Row:
    """Only values from the upper half go missing, so their best side is often the smaller one."""
    are_missing = (level % 4 == 0 and level >= LEVELS // 2 for level in levels)
    return tuple(None if is_missing else value for value, is_missing in zip(row, are_missing))


def for_any_task(having: str) -> Build:
    """A race in regression, or else between two classes."""
    return lambda supports, key, size: race(_classes(supports), having=having)(supports, key, size)


def _classes(supports: Supports) -> int:
    return 0 if "regression" in tasks_of(supports) else 2


def among_classes(supports: Supports, key: Key, size: int) -> Case:
    """So many classes, of about equal size."""
    rows = max(4 * size, min(600, supports.largest.rows or 600))
    return race(size)(supports, key, rows)


def among_features(supports: Supports, key: Key, size: int) -> Case:
    """So many features, which all matter equally."""
    levels = _levels(key, size, 48)
    rows = [_row(supports, row) for row in levels]
    return _case(supports, rows, list(map(_score, levels)), _classes(supports))


def among_categories(supports: Supports, key: Key, size: int) -> Case:
    """So many categories of unequal sizes, each with an effect of its own."""
    need(supports.categories, "categories")
    effects, levels = draws(child(key, 3), LEVELS, size), _levels(key, 3, 5 * size)
    codes = [*range(size), *(min(a % size, b % size) for a, b, _ in levels[size:])]
    scores = [_score([effects[code], noise]) for code, (*_, noise) in zip(codes, levels)]
    return _case(supports, [(f"c{code:05}",) for code in codes], scores, _classes(supports))
