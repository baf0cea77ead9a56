"""Find the node at which a mismatch arises, by trying what a fault there would give."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice, takewhile
from operator import add

from purerf.check.comparison.causes import Cause
from purerf.check.comparison.common_mistakes import score_shift
from purerf.check.comparison.quantity import Quantity, Trial, sample
from purerf.check.reference import Address, Reference, Routing, distance
from purerf.spec.boosting.sums import Scores
from purerf.spec.data import Row
from purerf.spec.questions import AtMost, OneOf, Question, goes_left
from purerf.spec.tree import Leaf
from purerf.tolerance import CLEARLY

# A wrong turn is tried at no more nodes of one path than this, since each try walks the path.
MOST_TURNS = 32

LEAF_VALUE = Cause("leaf-value", "a leaf holds another value")
WRONG_BRANCH = Cause("wrong-branch", "a branch sends rows to the other side")
KNOWN_CATEGORY = Cause("known-category", "a known category goes to the other side")
ON_ORDINARY_ROWS = Cause("unexplained", "the answers differ on ordinary rows")


def locate_ordinary(
    quantity: Quantity, wrong: Sequence[Trial], right: Sequence[Trial]
) -> tuple[Cause, Address | None]:
    """One leaf or one branch that accounts for all of these mismatches on ordinary rows."""
    reference = quantity.reference
    some, read = sample(wrong, 50), reference.model.read
    rows, trees = [read(trial.row) for trial in some], range(len(reference.trees))
    paths = [_common_path(reference, rows, tree) for tree in trees]
    scores = [reference.totals(trial.row).scores for trial in some]
    for tree, path in zip(trees, paths) if _are_shifted_alike(reference, some, scores) else ():
        address = Address(tree, path[-1])
        at_a_leaf = isinstance(reference.nodes[tree][address.node], Leaf)
        if at_a_leaf and not any(map(reaches(reference, address), right)):
            return LEAF_VALUE, address
    for tree, path in zip(trees, paths):
        for node in islice(reversed(path), MOST_TURNS):
            address, question = Address(tree, node), reference.nodes[tree][node]
            if not isinstance(question, Leaf) and all(
                quantity.reproduces(trial, reference.after_wrong_turn(trial.row, own, address))
                for trial, own in zip(some, scores)
            ):
                is_category = isinstance(question, OneOf)
                return KNOWN_CATEGORY if is_category else WRONG_BRANCH, address
    return ON_ORDINARY_ROWS, None


def _are_shifted_alike(
    reference: Reference, trials: Sequence[Trial], scores: Sequence[Scores]
) -> bool:
    """Whether one change in the scores, as a wrong leaf would make, gives all these answers."""
    shift = score_shift(reference, trials)
    shifted = (reference.linked(tuple(map(add, own, shift))) for own in scores)
    return all(
        CLEARLY * distance(output, trial.answer.numbers) < trial.gap
        if trial.answer.numbers
        else len(reference.trees) == 1
        for trial, output in zip(trials, shifted)
    )


def reaches(reference: Reference, address: Address) -> Callable[[Trial], bool]:
    """A test of whether a row reaches a node, which is quick however deep that is."""
    nodes, rights = reference.nodes[address.tree], reference.rights[address.tree]
    # Of the thresholds on one feature that are passed in the same way, the tightest decides.
    needed: dict[object, tuple[Question, bool]] = {}
    at = 0
    while at != address.node and not isinstance(question := nodes[at], Leaf):
        left = address.node < rights[at]
        if isinstance(question, AtMost):
            key = question.feature, question.missing_left, left
            known = needed.setdefault(key, (question, left))[0]
            if isinstance(known, AtMost) and (question.threshold < known.threshold) == left:
                needed[key] = question, left
        else:
            needed[at] = question, left
        at = at + 1 if left else rights[at]

    def test(trial: Trial) -> bool:
        row = reference.model.read(trial.row)
        return all(goes_left(question, row) == left for question, left in needed.values())

    return test


def _common_path(reference: Reference, rows: Sequence[Row], tree: int) -> list[int]:
    """The nodes that all these rows pass."""
    steps = zip(*(reference.path(row, tree) for row in rows))
    return [nodes[0] for nodes in takewhile(lambda nodes: len(set(nodes)) == 1, steps)]


def locate_turn(quantity: Quantity, trial: Trial, features: Collection[int]) -> Address | None:
    """A node that asks about one of these features, if wrong turns there give the answer.

    It tries each such node alone, and then sending these features one way at all of them.
    """
    reference = quantity.reference
    row, scores = trial.row, reference.totals(trial.row).scores
    asked = [(address, one) for address, one in reference.questions(row) if one.feature in features]
    own = Address(trial.probe.tree, trial.probe.node)
    addresses = sorted((address for address, _ in asked), key=lambda address: address != own)
    for address in addresses[: MOST_TURNS * len(reference.trees)]:
        if quantity.reproduces(trial, reference.after_wrong_turn(row, scores, address)):
            return address
    seen, trees = reference.model.read(row), sorted({address.tree for address in addresses})
    for routing in _routings(features):
        if quantity.reproduces(trial, reference.rerouted(row, scores, trees, routing)):
            turns = (p for p, one in asked if routing(p.node, one, seen) != goes_left(one, seen))
            return next(turns, None)
    return None


def _routings(features: Collection[int]) -> Iterator[Routing]:
    """Always left, always right, always the other way, and as if the value were missing or 0."""

    def on_these(rule: Routing) -> Routing:
        return lambda at, one, row: (
            rule(at, one, row) if one.feature in features else goes_left(one, row)
        )

    def as_if(value: float | None, question: Question) -> bool:
        return goes_left(question, (value,) * (question.feature + 1))

    yield on_these(lambda at, question, row: True)
    yield on_these(lambda at, question, row: False)
    yield on_these(lambda at, question, row: not goes_left(question, row))
    yield on_these(lambda at, question, row: as_if(None, question))
    yield on_these(lambda at, question, row: as_if(0, question))
