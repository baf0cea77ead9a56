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
from purerf.spec.splits import threshold_between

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
    contenders = score(drawn, total, len(rows), lines_of(drawn, node, features))
    if not contenders:
        return None
    cuts = _tallied(drawn, contenders)
    if len(cuts) == 1:
        return divided(drawn, node, cuts[0])
    if table.incomplete:
        cuts.sort(key=lambda cut: _precedence(cut, features))
    best = first_best(table.growth.criterion, table.packing, total, [cut[0] for cut in cuts])
    return divided(drawn, node, cuts[best])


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
                return divided(drawn, node, (drawn.tallies[one], line, 1))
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


def divided(drawn: Drawn, node: Node, cut: Cut) -> Split[Node]:
    """A cut's question and its two sides."""
    rows, total = node
    tally, (feature, column, order, _, missing_left), position = cut
    below, above = column[order[position - 1]], column[order[position]]
    if len(order) == len(rows):
        left, right = (order[:position], tally), (order[position:], total - tally)
    else:
        left_rows, right_rows = parted(rows, column, below, missing_left)
        left, right = (left_rows, tally), (right_rows, total - tally)
    return at_most(drawn, feature, below, above, missing_left, left, right), left, right


def parted(
    rows: list[int], column: Sequence[Number], below: Number, missing_left: bool
) -> tuple[list[int], list[int]]:
    """The rows on each side, in their old order. Every comparison with NaN is false."""
    left, right = [], []
    for row in rows:
        if not column[row] > below if missing_left else column[row] <= below:
            left.append(row)
        else:
            right.append(row)
    return left, right


def at_most(
    drawn: Drawn,
    feature: int,
    below: Number,
    above: Number,
    missing_left: bool,
    left: Node,
    right: Node,
) -> AtMost:
    """The question that tells two neighbouring values apart.

    For two floats or two ints, `(a + b) / 2` is the rounded midpoint unless it overflows:
    either the sum is exact, or it is large enough for its halving to be.
    """
    table = drawn.table
    if not missing_left and not (
        feature in table.incomplete and missing_tally(drawn, right[0], feature)
    ):
        weight_field = table.packing.mask << table.packing.bits
        missing_left = left[1] & weight_field >= right[1] & weight_field
    threshold = (below + above) / 2 + 0.0
    placement = table.growth.thresholds
    if placement != "midpoint" or type(below) is not type(above) or not below <= threshold < above:
        threshold = threshold_between(below, above, placement)
    return AtMost(feature, threshold, missing_left)
