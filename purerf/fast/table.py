"""A data set as the search wants it: prepared once, then weighted by each tree's bag."""

from bisect import bisect_left
from functools import partial
from math import nan
from operator import mul

from attrs import field, frozen

from purerf.fast import screen
from purerf.fast.bins import Bins, binned, coded_rows
from purerf.fast.tallies import Packing, Tally, pack
from purerf.spec.data import Bag, Dataset, Value
from purerf.spec.parameters import Growth
from purerf.spec.tree import Leaf

# Below this many rows, binning a table takes longer than it saves.
BINS_FROM = 50

# The rows of a node, and their tally.
Node = tuple[list[int], Tally]


@frozen
class Table:
    """A data set by columns, in exact tallies, and in floats scaled to between 0 and 1."""

    growth: Growth
    columns: list[list[Value]]
    """A missing number is NaN here, which compares without an error. A missing category is None."""
    categorical: frozenset[int]
    incomplete: frozenset[int]
    """The features that have missing values."""
    targets: list[Value]
    """Each row's number, or the position of its label."""
    packing: Packing
    tallies: list[Tally]
    weights: list[float]
    """The weight in each tally, over `weight_unit`."""
    weight_unit: int
    amounts: list[float]
    """The last field of each tally, over `amount_unit`."""
    amount_unit: int
    bins: list[Bins]
    """Empty unless the table is one for `two_classes`, as are the next two."""
    coded_rows: list[bytes]
    cost: screen.Cost
    leaves: dict[int, dict[Tally, Leaf]] = field(factory=dict)
    """Leaves are immutable, so trees of the same total weight share those that they can."""


@frozen
class Drawn:
    """One bag. A row that was drawn three times appears once, with three times of everything."""

    table: Table
    root: Node
    tallies: list[Tally]
    weights: list[float]
    amounts: list[float]


def tabulate(data: Dataset, growth: Growth) -> Table:
    """Prepare a data set for bags no longer than itself."""
    features = data.schema.features
    categorical = frozenset(i for i, feature in enumerate(features) if feature.kind != "numeric")
    columns = list(map(list, zip(*data.rows)))
    incomplete = frozenset(index for index, column in enumerate(columns) if None in column)
    for index in incomplete - categorical:
        columns[index] = [nan if value is None else value for value in columns[index]]

    targets: list[Value] = list(data.targets)
    if data.task == "classification":
        position = {label: index for index, label in enumerate(data.schema.labels)}
        targets = [position.get(label, 0) for label in targets]

    packing, tallies = pack(data)
    weights = list(map(packing.weight, tallies))
    amounts = [tally >> packing.shifts[-1] for tally in tallies]
    weight_unit = max(weights)
    amount_unit = weight_unit * max([a // w for a, w in zip(amounts, weights) if w]) or 1

    bins: list[Bins] = []
    if len(data.schema.labels) == 2 and weight_unit == 1 and len(targets) >= BINS_FROM:
        bins = [
            binned([nan] * len(column) if index in categorical else column, complete)
            for index, column in enumerate(columns)
            for complete in [index not in incomplete | categorical]
        ]
    return Table(
        growth=growth,
        columns=columns,
        categorical=categorical,
        incomplete=incomplete,
        targets=targets,
        packing=packing,
        tallies=tallies,
        weights=[weight / weight_unit for weight in weights],
        weight_unit=weight_unit,
        amounts=[amount / amount_unit for amount in amounts],
        amount_unit=amount_unit,
        bins=bins,
        coded_rows=coded_rows(bins) if bins else [],
        cost=_cost(growth, len(targets) if bins else 0),
    )


def _cost(growth: Growth, most_samples: int) -> screen.Cost:
    if growth.criterion == "entropy":
        return partial(screen.entropy_cost, screen.entropy_terms(most_samples))
    return screen.gini_cost


def draw(table: Table, bag: Bag) -> Drawn:
    """Weight each row by how often the bag holds it."""
    if table.bins:  # Here samples are counted and not weighed, so repeats stay as they are.
        rows = sorted(bag, key=table.targets.__getitem__)
        ones = len(rows) - bisect_left(rows, 1, key=table.targets.__getitem__)
        root = rows, table.packing.of_counts(len(rows) - ones, ones)
        return Drawn(table, root, table.tallies, table.weights, table.amounts)
    times = [0] * len(table.tallies)
    for row in bag:
        times[row] += 1
    tallies = list(map(mul, table.tallies, times))
    return Drawn(
        table,
        root=([row for row, count in enumerate(times) if count], sum(tallies)),
        tallies=tallies,
        weights=list(map(mul, table.weights, times)),
        amounts=list(map(mul, table.amounts, times)),
    )
