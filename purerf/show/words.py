"""The words for questions and leaves."""

from attrs import frozen

from purerf.api.dates import date_text
from purerf.api.parameters import whole
from purerf.api.predict import check_model
from purerf.spec.complete_models.model import DecisionTree, Forest, Model
from purerf.spec.data import Feature, Schema, Value, as_number
from purerf.spec.predict import Vote, winner
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.errors import ParameterError
from purerf.spec.tree import Branch, Leaf, Tree, leaves, preorder


def tree_of(model: Model, position: int) -> Tree:
    """One of a model's trees."""
    check_model(model)
    if whole("tree", position, 0) >= (count := len(model.trees)):
        raise ParameterError(f"there is no tree {position}; they run from 0 to {count - 1}")
    return model.trees[position]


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
    name_target: bool = False
    """Whether a regression leaf says what its number is."""

    def number(self, value: Value) -> str:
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
        is_date = feature.dates and value is not None
        return date_text(as_number(value)) if is_date else self.number(value)


EXACT = Wording()
PICTURE_DIGITS = 5


def picture_wording(tree: Tree, *, mention_missing: bool = False) -> Wording:
    """Numbers rounded for reading, with enough digits to tell a feature's thresholds apart."""
    thresholds = {(q.feature, q.threshold) for q in preorder(tree) if isinstance(q, AtMost)}
    for digits in range(PICTURE_DIGITS, 17):
        wording = Wording(digits, mention_missing=mention_missing)
        rounded = {(feature, wording.number(threshold)) for feature, threshold in thresholds}
        if len(rounded) == len(thresholds):
            return wording
    return Wording(None, mention_missing=mention_missing)


def condition(
    schema: Schema, question: Question, wording: Wording = EXACT, *, yes: bool = True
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


def is_multiway(model: Model) -> bool:
    """Whether a model is an ID3 tree, whose fork on a feature is a chain of questions about it."""
    return model.training.limits.splitter == "multiway"


def continues_fork(model: Model, refused: Question | None, following: Question) -> bool:
    """Whether the question that follows a "no" is part of the same fork of an ID3 tree."""
    return is_multiway(model) and refused is not None and refused.feature == following.feature


def side_words(model: Model, question: Question, wording: Wording = EXACT, *, yes: bool) -> str:
    """`condition`, or in an ID3 tree, the category that takes this side."""
    if not is_multiway(model):
        return condition(model.schema, question, yes=yes, wording=wording)
    name = printable(model.schema.features[question.feature].name)
    if not yes:
        return f"any other {name}"
    if isinstance(question, OneOf) and len(question.members) == 1 and not question.missing_left:
        return f"{name} = {value_text(*question.members)}"
    return condition(model.schema, question)


def outcome(model: Model, tree: Tree, wording: Wording = EXACT) -> str:
    """What a leaf predicts or adds, or the size of a subtree that is not shown."""
    if isinstance(tree, Branch):
        hidden = leaves(tree)
        return _with_evidence("...", sum(leaf.count for leaf in hidden), f"{len(hidden):,} leaves")
    if not _is_prediction(model, tree):
        return _with_evidence(f"add {', '.join(map(wording.number, tree.value))}", tree.count)
    if not model.schema.labels:
        name = f"predicts {printable(model.schema.target)} = " if wording.name_target else ""
        return _with_evidence(name + ", ".join(map(wording.number, tree.value)), tree.count)
    label, probability = value_text(model.schema.labels[winner(tree.value)]), max(tree.value)
    if probability >= 1:
        return _with_evidence(label, tree.count)
    below_one = min(probability, 0.999)  # An impure leaf must not look pure after rounding.
    return _with_evidence(label, tree.count, f"probability {below_one:.3g}")


def _is_prediction(model: Model, leaf: Leaf) -> bool:
    """Whether a leaf holds a prediction, as in a forest, and not a step in a raw score."""
    if isinstance(combination := model.combination, Vote):
        return True
    is_mean = combination.link == "identity" and not any(combination.base)
    is_whole = len(leaf.value) == model.schema.output_size
    return isinstance(model, DecisionTree | Forest) and is_mean and is_whole


def _with_evidence(words: str, count: int, *more: str) -> str:
    """A count of zero means that the model's library recorded none."""
    evidence = [counted(count, "sample"), *more] if count else more
    return f"{words} ({', '.join(evidence)})" if evidence else words


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count and its noun.

    >>> from purerf.show.words import counted
    >>> counted(1, "row"), counted(1500, "row")
    ('1 row', '1,500 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
