"""Impurity importance: how much of the impurity the questions about each feature removed.

It needs no data, since a branch's gain follows from the values and covers of its leaves. It
favours features with many distinct values, which offer more chances to fit noise.
"""

from fractions import Fraction
from math import dist, frexp, fsum, ldexp, log2

from purerf.analysis.scores import rounded
from purerf.api.predict import check_model
from purerf.spec.errors import ParameterError
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model, trees_of
from purerf.spec.predict import Output
from purerf.spec.questions import Question
from purerf.spec.tree import fold, leaves

# The cover of a subtree, and the mean of its leaves' values.
Summary = tuple[float, Output]


def impurity_importance(model: Model, *, normalize: bool = True) -> dict[str, float]:
    """Each feature's decrease in impurity, as a share of all of it, in column order.

    With `normalize=False` it is in the criterion's own units, averaged over the trees. A model
    whose splits gain nothing gives all zeros.

    >>> tree = rf.fit_tree(rf.regression([[0, 7], [1, 7]], [0, 10]))
    >>> impurity_importance(tree), impurity_importance(tree, normalize=False)
    ({'x0': 1.0, 'x1': 0.0}, {'x0': 25.0, 'x1': 0.0})
    """
    check_model(model)
    if not isinstance(model, DecisionTree | Forest):
        raise ParameterError(
            "impurity importance is for a tree or a forest; use permutation_importance"
        )
    trees = trees_of(model)
    decrease = _entropy_decrease if model.growth.criterion == "entropy" else _squares_decrease
    decreases: list[list[float]] = [[] for _ in model.schema.features]
    exponent = 0
    if model.schema.task == "regression":  # Scale to about 1, so that no square overflows.
        exponent = frexp(max(abs(leaf.value[0]) for tree in trees for leaf in leaves(tree)))[1]

    def on_branch(question: Question, left: Summary, right: Summary) -> Summary:
        cover = left[0] + right[0]
        share = right[0] / cover if cover else 0.0
        parent = cover, tuple([a + share * (b - a) for a, b in zip(left[1], right[1])])
        decreases[question.feature].append(decrease(parent, left) + decrease(parent, right))
        return parent

    for tree in trees:
        fold(tree, lambda leaf: (leaf.cover, _scaled(leaf.value, exponent)), on_branch)
    totals = [max(0.0, fsum(parts)) for parts in decreases]
    if normalize:
        divisor = fsum(totals) or 1.0
        return {name: total / divisor for name, total in zip(model.schema.names, totals)}
    unit = Fraction(4) ** exponent / len(trees)
    return {
        name: rounded(Fraction(total) * unit) for name, total in zip(model.schema.names, totals)
    }


def _scaled(value: Output, exponent: int) -> Output:
    return (ldexp(value[0], -exponent),) if exponent else value


def _squares_decrease(parent: Summary, side: Summary) -> float:
    """Squared error and Gini impurity fall by the spread of the sides around their parent."""
    return side[0] * dist(parent[1], side[1]) ** 2


def _entropy_decrease(parent: Summary, side: Summary) -> float:
    """Entropy falls by the divergence of the sides from their parent."""
    pairs = zip(side[1], parent[1])
    return side[0] * fsum([p * (log2(p) - log2(q)) for p, q in pairs if p > 0 and q > 0])
