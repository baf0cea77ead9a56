"""The one random candidate of a numeric or categorical feature: `spec.extra` on tallies."""

from purerf.fast.lines import missing_tally
from purerf.fast.merit import first_best
from purerf.fast.subsets import lighter_first, tallies_by_category
from purerf.fast.table import Drawn, Node
from purerf.fast.tallies import Tally
from purerf.spec.extra import feature_key, random_subset, random_threshold
from purerf.spec.keys import Key
from purerf.spec.questions import AtMost, IsMissing, Question


def random_finalist(
    drawn: Drawn, node: Node, feature: int, key: Key
) -> tuple[Question, Tally] | None:
    """The best legal form of a feature's candidate, and the tally of its left side."""
    propose = _subset if feature in drawn.table.categorical else _threshold
    options, missing = propose(drawn, node, feature, feature_key(key, feature))
    table, total = drawn.table, node[1]
    if missing:
        options.append((IsMissing(feature), missing))
    least = table.growth.min_samples_leaf
    legal = [option for option in options if table.packing.is_legal(total, option[1], least)]
    if not legal:
        return None
    return legal[
        first_best(table.growth.criterion, table.packing, total, [left for _, left in legal])
    ]


def _threshold(
    drawn: Drawn, node: Node, feature: int, key: Key
) -> tuple[list[tuple[Question, Tally]], Tally]:
    (rows, total), table = node, drawn.table
    column, missing = table.columns[feature], 0
    if feature in table.incomplete and (missing := missing_tally(drawn, rows, feature)):
        rows = [row for row in rows if column[row] == column[row]]
    values = list(map(column.__getitem__, rows))
    if not values or (low := min(values)) == (high := max(values)):
        return [], missing
    threshold, tallies = random_threshold(low, high, key), drawn.tallies
    left = sum([tallies[row] for row in rows if column[row] <= threshold])
    if missing:
        sides = [(True, left + missing), (False, left)]
    else:
        sides = [(table.packing.weight(left) >= table.packing.weight(total - left), left)]
    return [(AtMost(feature, threshold, side), tally) for side, tally in sides], missing


def _subset(
    drawn: Drawn, node: Node, feature: int, key: Key
) -> tuple[list[tuple[Question, Tally]], Tally]:
    tallies = tallies_by_category(drawn, node[0], feature)
    missing = tallies.pop(None, 0)
    if len(tallies) < 2:
        return [], missing
    members = random_subset(sorted(tallies), key)
    left = sum(map(tallies.__getitem__, members))
    sides = [(True, left + missing), (False, left)] if missing else [(None, left)]
    return [
        lighter_first(drawn.table.packing, node[1], tally, feature, members, tallies, side)
        for side, tally in sides
    ], missing
