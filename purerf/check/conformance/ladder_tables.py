"""Tables of any size, for the ladder.

Fast code goes wrong where it changes strategy: past a block size, a number of lanes or an
integer's width. So the last row, feature, class or category decides each of these tables. Unless
a docstring says otherwise, every right tree gives the same answers on the table's rows, and the
best split wins by a wide margin.
"""

from collections.abc import Sequence
from itertools import count, takewhile

from purerf.api.datasets import classification, regression
from purerf.backends.adapter import USUAL_CRITERIA, Supports
from purerf.check.case import Case
from purerf.check.conformance.violations import need
from purerf.check.strategies import criteria_for
from purerf.spec.data import Row, Task, Value, as_numeric_column
from purerf.spec.keys import Key, child, draws, shuffled


def tasks_of(supports: Supports) -> dict[Task, str]:
    """The tasks that the backend supports, each with a criterion for it."""
    usable = [criterion for criterion in USUAL_CRITERIA if criterion in supports.criteria]
    suitable = {task: criteria_for(task, usable) for task in supports.tasks}
    return {task: criteria[0] for task, criteria in suitable.items() if criteria}


def table_for(
    supports: Supports,
    rows: Sequence[Row],
    targets: Sequence[float],
    prefer: Task = "regression",
    weights: Sequence[float] | None = None,
    **parameters: object,
) -> Case:
    """A case for the preferred task, or else for the other. Labels are whole targets."""
    tasks = tasks_of(supports)
    need(tasks, "gini, entropy or squared_error")
    for name in parameters.keys() & {"max_depth", "min_samples_leaf"}:
        need(name in supports.limits, name)
    if supports.only_stumps and "max_depth" in parameters:
        parameters["max_depth"] = 1
    task = prefer if prefer in tasks else next(iter(tasks))
    build = regression if task == "regression" else classification
    data = build(rows, targets, weights=weights)
    return Case(data, {"criterion": tasks[task]} | parameters)


def _predicts_numbers(supports: Supports) -> bool:
    return "regression" in tasks_of(supports)


# The best threshold is between -2 and -1. A sort by bits reverses those two, and it also tells
# the two zeros apart, which would make a better split if it were allowed.
_SIGNED = [(-2.0, 0)] * 4 + [(-1.0, 1)] * 2 + [(-0.0, 0)] * 3 + [(0.0, 1)] * 3 + [(1.0, 1)]


def signed_rows(supports: Supports, key: Key, size: int) -> Case:
    """Negative numbers and both zeros, with targets whose sums float32 cannot hold."""
    cells = [_SIGNED[row % len(_SIGNED)] for row in shuffled(key, range(size))]
    targets: list[float] = [level for _, level in cells]
    if _predicts_numbers(supports):
        noise = draws(child(key, 0), 512, size)
        targets = [1000 + 100 * level + extra / 64 for level, extra in zip(targets, noise)]
    return table_for(supports, [(value,) for value, _ in cells], targets, max_depth=1)


def lone_last_row(supports: Supports, key: Key, size: int) -> Case:
    """All rows but the last have one class, and only the second feature sets the last apart."""
    rows = [(value, 0) for value in draws(key, 4, size - 1)]
    rows.append((rows[0][0], 1))
    return table_for(supports, rows, [0] * (size - 1) + [1], "classification", max_depth=1)


def half_in_each_leaf(supports: Supports, key: Key, size: int) -> Case:
    """Two features would split purely, but one leaves a row too few on the left, and the other on
    the right."""
    half = size // 2
    ranks = shuffled(key, range(size))
    rows = [(int(rank >= half - 1), int(rank < half - 1), int(rank >= half)) for rank in ranks]
    targets = [int(rank >= half - 1) for rank in ranks]
    return table_for(supports, rows, targets, max_depth=1, min_samples_leaf=half)


def distinct_values(supports: Supports, key: Key, size: int) -> Case:
    """Every value differs, and the target rises with it. Many thresholds gain nearly the same, so
    a small slip moves the best one, and two of them can tie."""
    need(_predicts_numbers(supports), "regression")
    ranks = shuffled(key, range(size))
    rows = [((rank - size // 3) / 4,) for rank in ranks]
    return table_for(supports, rows, [rank - size // 2 for rank in ranks], max_depth=1)


def mixed_columns(supports: Supports, key: Key, size: int) -> Case:
    """A noisy table with whatever the backend supports. Its splits may tie."""
    first, second, third, noise = (draws(child(key, index), 60, size) for index in range(4))
    columns: list[Sequence[Value]] = [
        [(value - 30) / 4 for value in first],
        [None if value < 9 and supports.missing else value % 17 for value in second],
        ["abcde"[value % 5] if supports.categories else value % 5 for value in third],
    ]
    effects = [12 if value is None else value // 2 for value in as_numeric_column(columns[1])]
    signal = [a // 6 + b + 3 * (c % 5 % 2) for a, b, c in zip(first, effects, third)]
    targets = [level + extra / 4 for level, extra in zip(signal, noise)]
    if not _predicts_numbers(supports):
        targets = [target // 12 for target in targets]
    weights = [1 + value % 4 / 2 for value in noise] if supports.weights else None
    return table_for(supports, list(zip(*columns)), targets, weights=weights, max_depth=3)


def wide_rows(supports: Supports, key: Key, size: int) -> Case:
    """Only the last feature and a middle one matter. The first is constant, so that a mask of
    constant features hides the last if it wraps around."""
    rows, targets = [], []
    for row in range(32):
        cells = [0, *draws(child(key, row), 2, size - 1)]
        cells[size // 2], cells[-1] = row // 2 % 2, row % 2
        rows.append(tuple(cells))
        targets.append(4 * cells[-1] + cells[size // 2])
    return table_for(supports, rows, targets, max_depth=2)


def many_classes(supports: Supports, key: Key, size: int) -> Case:
    """The last class has three rows and the first has two, and a feature sets each apart."""
    need("classification" in tasks_of(supports), "classification")
    labels = [0, *shuffled(key, range(size)), size - 1, size - 1]
    rows = [(int(label == 0), int(label == size - 1)) for label in labels]
    return table_for(supports, rows, labels, "classification", max_depth=1)


def many_categories(supports: Supports, key: Key, size: int) -> Case:
    """One subset splits purely. It has the last category and lacks the first."""
    need(supports.categories, "categories")
    targets = [0, *draws(key, 2, size - 2), 1]
    rows = [(f"c{category:05}",) for category in range(size)]
    return table_for(supports, rows, targets, max_depth=1)


def seven_rows(supports: Supports, key: Key, size: int) -> Case:
    """A small table, with the size of the batch to predict among its parameters."""
    targets = [row + 1 if _predicts_numbers(supports) else row % 2 for row in range(7)]
    return table_for(supports, [(row,) for row in range(7)], targets, batch=size)


def chain(supports: Supports, key: Key, size: int) -> Case:
    """Targets alternate along one feature, so each split peels off one row."""
    ranks = shuffled(key, range(size + 1))
    return table_for(supports, [(rank,) for rank in ranks], [rank % 2 for rank in ranks])


def grid(supports: Supports, key: Key, size: int) -> Case:
    """Points of a grid, whose neighbours all differ in target. Each needs a leaf of its own.

    A grid of bits keeps the tree shallow where labels or a limit on depth call for that.
    """
    is_free = _predicts_numbers(supports) and supports.largest.depth is None
    base, points = 33 if is_free else 2, shuffled(key, range((size + 1) // 2))
    places = list(takewhile(len(points).__gt__, (base**power for power in count())))
    rows = [tuple(point // place % base for place in places) for point in points]
    return table_for(supports, rows, list(map(sum, rows)))
