"""Send the brute force's examples down a tree, with no code of the specification's."""

from purerf.check.conformance.brute_force import Sides
from purerf.spec.questions import AtMost, IsMissing
from purerf.spec.tree import Branch


def answers_yes(question, row):
    value = row[question.feature]
    if isinstance(question, IsMissing):
        return value is None
    if value is None:
        return question.missing_left
    if isinstance(question, AtMost):
        return value <= question.threshold
    return value in question.members


def sides(question, examples):
    left = [one for one in examples if answers_yes(question, one.row)]
    return Sides(left, [one for one in examples if not answers_yes(question, one.row)])


def visit(tree, examples, depth=0):
    """Each node in preorder, with its depth and the examples that reach it."""
    yield tree, depth, examples
    if isinstance(tree, Branch):
        left, right = sides(tree.question, examples)
        yield from visit(tree.left, left, depth + 1)
        yield from visit(tree.right, right, depth + 1)
