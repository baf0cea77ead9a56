"""The words for questions and leaves. Numbers that decide are never shortened."""

from typing import cast

from purerf.api.parameters import whole
from purerf.api.predict import check_model
from purerf.spec.additive import Additive
from purerf.spec.data import Schema, Value
from purerf.spec.errors import ParameterError
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model, trees_of
from purerf.spec.predict import answer
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.tree import Branch, Leaf, Tree, leaves


def tree_of(model: Model, position: int) -> Tree:
    """One of a model's trees."""
    check_model(model)
    trees = trees_of(model)
    if whole("tree", position, 0) >= len(trees):
        raise ParameterError(f"there is no tree {position}; they run from 0 to {len(trees) - 1}")
    return trees[position]


def printable(text: str) -> str:
    r"""Text as it is, or quoted if it could break a line or command a terminal.

    >>> print(printable("mean radius"), printable("two\nlines"))
    mean radius 'two\nlines'
    """
    return text if text and text.isprintable() else repr(text)


def value_text(value: Value) -> str:
    """Text in quotes, and a number in the fewest digits that read back as it.

    >>> [value_text(value) for value in ("a", 2.0, 0.1 + 0.2, float(2**60))]
    ["'a'", '2', '0.30000000000000004', '1152921504606846976']
    """
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e30:
        return str(int(value))  # The short form of a large float is not the integer that it is.
    return repr(value)


def condition(schema: Schema, question: Question, yes: bool = True) -> str:
    """What holds for the rows on one side of a question.

    >>> schema, question = Schema((Feature("age"),)), AtMost(0, 1.5, missing_left=False)
    >>> condition(schema, question), condition(schema, question, yes=False)
    ('age <= 1.5', 'age > 1.5 or missing')
    """
    name = printable(schema.features[question.feature].name)
    if isinstance(question, IsMissing):
        return f"{name} is missing" if yes else f"{name} is not missing"
    if isinstance(question, AtMost):
        test = f"{name} {'<=' if yes else '>'} {value_text(question.threshold)}"
    else:
        members = ", ".join(map(value_text, sorted(question.members)))
        test = f"{name} {'in' if yes else 'not in'} {{{members}}}"
    return f"{test} or missing" if question.missing_left == yes else test


def forks_of(model: Model, branch: Branch) -> list[tuple[Question | None, str, Tree]]:
    """The ways on from a branch: a question, or None for "otherwise", in words, and its tree.

    An ID3 tree's chain of questions about one feature is one many-way fork.
    """
    schema, question = model.schema, branch.question
    if not is_multiway(model):
        yes, no = condition(schema, question), condition(schema, question, yes=False)
        return [(question, yes, branch.left), (None, no, branch.right)]
    name, node = printable(schema.names[question.feature]), cast(Tree, branch)
    forks: list[tuple[Question | None, str, Tree]] = []
    while isinstance(node, Branch) and (asked := node.question).feature == question.feature:
        words = condition(schema, asked)
        if isinstance(asked, OneOf) and len(asked.members) == 1 and not asked.missing_left:
            words = f"{name} = {value_text(*asked.members)}"
        forks.append((asked, words, node.left))
        node = node.right
    return [*forks, (None, f"any other {name}", node)]


def is_multiway(model: Model) -> bool:
    """Whether a model is an ID3 tree."""
    return isinstance(model, DecisionTree) and model.growth.splitter == "multiway"


def outcome(model: Model, tree: Tree) -> str:
    """A leaf's answer and its evidence, or the size of a subtree that is not shown."""
    if isinstance(tree, Branch):
        hidden = leaves(tree)
        samples = counted(sum(leaf.count for leaf in hidden), "sample")
        return f"... ({samples}, {len(hidden):,} leaves)"
    if isinstance(model, Additive):
        evidence = f" ({counted(tree.count, 'sample')})" if tree.count else ""
        return f"add {', '.join(map(value_text, tree.value))}{evidence}"
    return f"{value_text(answer(model.schema, tree.value))} ({_evidence(model.schema, tree)})"


def _evidence(schema: Schema, leaf: Leaf) -> str:
    samples, share = counted(leaf.count, "sample"), max(leaf.value)
    return f"{samples}, share {min(share, 0.999):.3g}" if schema.labels and share < 1 else samples


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count and its noun.

    >>> counted(1, "row"), counted(1500, "row")
    ('1 row', '1,500 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
