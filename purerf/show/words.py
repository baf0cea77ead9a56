"""The words for questions and leaves."""

from typing import NamedTuple, cast

from attrs import frozen

from purerf.api.dates import date_text
from purerf.api.parameters import whole
from purerf.api.predict import check_model
from purerf.spec.additive import Additive
from purerf.spec.data import Feature, Schema, Value
from purerf.spec.errors import ParameterError
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model, trees_of
from purerf.spec.predict import answer
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.tree import Branch, Leaf, Tree, leaves, preorder


def tree_of(model: Model, position: int) -> Tree:
    """One of a model's trees."""
    check_model(model)
    trees = trees_of(model)
    if whole("tree", position, 0) >= len(trees):
        raise ParameterError(f"there is no tree {position}; they run from 0 to {len(trees) - 1}")
    return trees[position]


def printable(text: str) -> str:
    r"""Text as it is, or quoted if it could break a line or command a terminal.

    >>> from purerf.show.words import printable
    >>> print(printable("mean radius"), printable("two\nlines"))
    mean radius 'two\nlines'
    """
    return text if text and text.isprintable() else repr(text)


def value_text(value: Value) -> str:
    """Text in quotes, and a number in the fewest digits that read back as it.

    >>> from purerf.show.words import value_text
    >>> [value_text(value) for value in ("a", 2.0, 0.1 + 0.2, float(2**60))]
    ["'a'", '2', '0.30000000000000004', '1152921504606846976']
    """
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e30:
        return str(int(value))  # The short form of a large float is not the integer that it is.
    return repr(value)


@frozen
class Wording:
    """How much detail to give. The default leaves nothing out, as rules in text need."""

    digits: int | None = None
    """Round numbers to this many significant digits, but never before the first decimal place."""
    mention_missing: bool = True
    """Whether a condition says "or missing" on the side that missing values take."""

    def number(self, value: float) -> str:
        """A number in this wording.

        >>> from purerf.show.words import Wording
        >>> [Wording(digits=5).number(value) for value in (74.30499999999999, 1700000000.5)]
        ['74.305', '1700000000.5']
        """
        if self.digits is None or not isinstance(value, float):
            return value_text(value)
        if 10 ** (self.digits - 1) <= abs(value) < 2**53:
            return value_text(round(value, 1))
        rounded = format(value, f".{self.digits}g")
        return rounded if "e" in rounded else value_text(float(rounded))

    def value(self, feature: Feature, value: Value) -> str:
        """A feature's value, which is a category, a number or a date."""
        return date_text(value) if feature.dates and value is not None else self.number(value)


EXACT = Wording()
PICTURE_DIGITS = 5


def picture_wording(tree: Tree, mention_missing: bool = False) -> Wording:
    """Numbers rounded for reading, with enough digits to tell a feature's thresholds apart."""
    thresholds = {(q.feature, q.threshold) for q in preorder(tree) if isinstance(q, AtMost)}
    for digits in range(PICTURE_DIGITS, 17):
        wording = Wording(digits, mention_missing)
        rounded = {(feature, wording.number(threshold)) for feature, threshold in thresholds}
        if len(rounded) == len(thresholds):
            return wording
    return Wording(None, mention_missing)


def condition(
    schema: Schema, question: Question, yes: bool = True, wording: Wording = EXACT
) -> str:
    """What holds for the rows on one side of a question.

    >>> from purerf.show.words import condition
    >>> from purerf.spec.data import Feature, Schema
    >>> from purerf.spec.questions import AtMost
    >>> schema, question = Schema((Feature("age"),)), AtMost(0, 1.5, missing_left=False)
    >>> condition(schema, question), condition(schema, question, yes=False)
    ('age <= 1.5', 'age > 1.5 or missing')
    """
    feature = schema.features[question.feature]
    name = printable(feature.name)
    if isinstance(question, IsMissing):
        return f"{name} is missing" if yes else f"{name} is not missing"
    if isinstance(question, AtMost):
        test = f"{name} {'<=' if yes else '>'} {wording.value(feature, question.threshold)}"
    else:
        members = ", ".join(map(value_text, sorted(question.members)))
        test = f"{name} {'in' if yes else 'not in'} {{{members}}}"
    takes_missing = question.missing_left == yes
    return f"{test} or missing" if takes_missing and wording.mention_missing else test


class Fork(NamedTuple):
    """One way on from a branch."""

    question: Question | None
    """A row goes this way if it answers yes. None stands for all of the remaining rows."""
    words: str
    tree: Tree


def forks_of(model: Model, branch: Branch, wording: Wording = EXACT) -> list[Fork]:
    """The two sides of a branch, or in an ID3 tree, a side for each category of the feature."""
    schema, question = model.schema, branch.question
    if not is_multiway(model):
        yes, no = (condition(schema, question, answer, wording) for answer in (True, False))
        return [Fork(question, yes, branch.left), Fork(None, no, branch.right)]
    name, node = printable(schema.names[question.feature]), cast(Tree, branch)
    forks = []
    while isinstance(node, Branch) and (asked := node.question).feature == question.feature:
        words = condition(schema, asked)
        if isinstance(asked, OneOf) and len(asked.members) == 1 and not asked.missing_left:
            words = f"{name} = {value_text(*asked.members)}"
        forks.append(Fork(asked, words, node.left))
        node = node.right
    return [*forks, Fork(None, f"any other {name}", node)]


def is_multiway(model: Model) -> bool:
    """Whether a model is an ID3 tree."""
    return isinstance(model, DecisionTree) and model.growth.splitter == "multiway"


def outcome(model: Model, tree: Tree, wording: Wording = EXACT) -> str:
    """A leaf's answer and its evidence, or the size of a subtree that is not shown."""
    if isinstance(tree, Branch):
        hidden = leaves(tree)
        samples = counted(sum(leaf.count for leaf in hidden), "sample")
        return f"... ({samples}, {len(hidden):,} leaves)"
    if isinstance(model, Additive):
        evidence = f" ({counted(tree.count, 'sample')})" if tree.count else ""
        return f"add {', '.join(map(wording.number, tree.value))}{evidence}"
    prediction = answer(model.schema, tree.value)
    words = value_text(prediction) if model.schema.labels else wording.number(tree.value[0])
    return f"{words} ({_evidence(model.schema, tree)})"


def _evidence(schema: Schema, leaf: Leaf) -> str:
    samples, probability = counted(leaf.count, "sample"), max(leaf.value)
    if not schema.labels or probability >= 1:
        return samples
    return f"{samples}, probability {min(probability, 0.999):.3g}"  # It must not round up to 1.


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count and its noun.

    >>> from purerf.show.words import counted
    >>> counted(1, "row"), counted(1500, "row")
    ('1 row', '1,500 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
