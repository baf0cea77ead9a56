"""The best threshold of a node: sweep its lines, decide exactly, and divide the rows."""

from collections.abc import Sequence

from purerf.fast import sweep
from purerf.fast.lines import lines_of, missing_tally
from purerf.fast.merit import first_best
from purerf.fast.sweep import Contender, Line
from purerf.fast.table import Drawn, Node
from purerf.fast.tallies import Tally
from purerf.spec.data import Number
from purerf.spec.questions import AtMost
from purerf.spec.search import Split
from purerf.spec.splits import Placement, threshold_between

# The tally of a threshold's left side, its line, and how many of the line's rows are left of it.
Cut = tuple[Tally, Line, int]


def best_threshold(drawn: Drawn, node: Node, features: Sequence[int]) -> Split[Node] | None:
    """The first best legal `AtMost` question about some numeric features, and its two sides."""
    (rows, total), table = node, drawn.table
    if len(rows) == 2:
        return _separate_pair(drawn, node, features)
    if table.growth.criterion == "entropy":
        score = sweep.sweep_entropy
    else:
        score = sweep.sweep_gini if len(table.packing.shifts) > 2 else sweep.sweep_amounts
    cuts = _tallied(drawn, score(drawn, total, len(rows), lines_of(drawn, node, features)))
    if len(cuts) <= 1:
        return _divide(drawn, node, cuts[0]) if cuts else None
    if table.incomplete:
        cuts.sort(key=lambda cut: _precedence(cut, features))
    best = first_best(table.growth.criterion, table.packing, total, [cut[0] for cut in cuts])
    return _divide(drawn, node, cuts[best])


def _separate_pair(drawn: Drawn, node: Node, features: Sequence[int]) -> Split[Node] | None:
    """A third of a deep tree's branches have two rows. All splits tie, so the first one wins."""
    (one, other), total = node
    table = drawn.table
    if table.packing.is_legal(total, drawn.tallies[one], table.growth.min_samples_leaf):
        for feature in features:
            column = table.columns[feature]
            if column[other] < column[one]:
                one, other = other, one
            if column[one] < column[other]:
                line = (feature, column, [one, other], 0, False)
                return _divide(drawn, node, (drawn.tallies[one], line, 1))
    return None


def _tallied(drawn: Drawn, contenders: list[Contender]) -> list[Cut]:
    """Each line's contenders come in order, so however many there are, one pass tallies them."""
    cuts: list[Cut] = []
    tally_of, current = drawn.tallies.__getitem__, None
    for _, line, row in contenders:
        order = line[2]
        if line is not current:
            current, left, done = line, line[3], 0
        position = order.index(row, done)
        left += sum(map(tally_of, order[done:position]))
        done = position
        cuts.append((left, line, position))
    return cuts


def _precedence(cut: Cut, features: Sequence[int]) -> tuple[int, Number, bool]:
    """The order of ties: by feature, then by threshold, then missing-left."""
    _, (feature, column, order, _, missing_left), position = cut
    return features.index(feature), column[order[position]], not missing_left


def _divide(drawn: Drawn, node: Node, cut: Cut) -> Split[Node]:
    (rows, total), table = node, drawn.table
    left, (feature, column, order, _, missing_left), position = cut
    below, right = column[order[position - 1]], total - left
    threshold = _threshold(below, column[order[position]], table.growth.thresholds)
    if len(order) == len(rows):
        left_rows, right_rows = order[:position], order[position:]
    elif missing_left:  # Every comparison with NaN is false.
        left_rows = [row for row in rows if not column[row] > below]
        right_rows = [row for row in rows if column[row] > below]
    else:
        left_rows = [row for row in rows if column[row] <= below]
        right_rows = [row for row in rows if not column[row] <= below]
    if not (missing_left or (feature in table.incomplete and missing_tally(drawn, rows, feature))):
        missing_left = table.packing.weight(left) >= table.packing.weight(right)
    return AtMost(feature, threshold, missing_left), (left_rows, left), (right_rows, right)


def _threshold(below: Number, above: Number, placement: Placement) -> Number:
    """For two floats or two ints, `(a + b) / 2` is the rounded midpoint unless it overflows.

    Either the sum is exact, or it is large enough for its halving to be.
    """
    if placement == "midpoint" and type(below) is type(above):
        midpoint = (below + above) / 2
        if below <= midpoint < above:
            return midpoint + 0.0
    return threshold_between(below, above, placement)
