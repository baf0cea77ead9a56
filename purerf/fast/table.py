"""A data set as the search wants it: prepared once, then weighted by each tree's bag."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import repeat
from math import nan
from operator import mul

from attrs import evolve, field, frozen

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
    incomplete: dict[int, frozenset[int]]
    """For each feature that has missing values, the rows that lack it."""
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
    bins: Sequence[Bins] = ()
    """This and the next two are for `two_classes`. It is empty in any other table."""
    coded_rows: Sequence[bytes] = ()
    cost: screen.Cost = screen.gini_cost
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
    packing, tallies = pack(data)
    weights = list(map(packing.weight, tallies))
    amounts = [tally >> packing.shifts[-1] for tally in tallies]
    weight_unit = max(weights)
    widest = max([amount // weight for amount, weight in zip(amounts, weights) if weight])
    amount_unit = weight_unit * widest or 1
    position: dict[Value, int] = {label: index for index, label in enumerate(data.schema.labels)}
    table = Table(
        growth,
        *_columns(data),
        targets=list(map(position.get, data.targets, repeat(0)) if position else data.targets),
        packing=packing,
        tallies=tallies,
        weights=[weight / weight_unit for weight in weights],
        weight_unit=weight_unit,
        amounts=[amount / amount_unit for amount in amounts],
        amount_unit=amount_unit,
    )
    counting = len(position) == 2 and weight_unit == 1 and growth.splitter == "best"
    return _with_bins(table) if counting and len(tallies) >= BINS_FROM else table


def _columns(data: Dataset) -> tuple[list[list[Value]], frozenset[int], dict[int, frozenset[int]]]:
    features = enumerate(data.schema.features)
    categorical = frozenset(index for index, feature in features if feature.kind != "numeric")
    columns, incomplete = list(map(list, zip(*data.rows))), {}
    for index, column in enumerate(columns):
        if None in column:
            incomplete[index] = frozenset(row for row, value in enumerate(column) if value is None)
            if index not in categorical:
                columns[index] = [nan if value is None else value for value in column]
    return columns, categorical, incomplete


def _with_bins(table: Table) -> Table:
    height = len(table.tallies)
    bins = [
        Bins(bytes(height), [], ())
        if index in table.categorical
        else binned(column, complete=index not in table.incomplete)
        for index, column in enumerate(table.columns)
    ]
    cost = table.cost
    if table.growth.criterion == "entropy":
        cost = partial(screen.entropy_cost, screen.entropy_terms(height))
    return evolve(table, bins=bins, coded_rows=coded_rows(bins), cost=cost)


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
