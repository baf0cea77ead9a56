"""The lessons of second-order boosting: the gradients and hessians that earlier rounds imply."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from math import isfinite
from typing import Any

from attrs import evolve

from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe
from purerf.backends.single import single
from purerf.check.auditing.ledgers import Ledger, Node
from purerf.check.auditing.lessons import Lesson, features_for, staged_scores
from purerf.check.auditing.newton import NewtonLedger, newton_ledger
from purerf.check.auditing.views import as_binned, as_seen
from purerf.spec.additive import Additive
from purerf.spec.boost import base_scores, goals
from purerf.spec.data import Dataset, Value
from purerf.spec.errors import DataError
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost
from purerf.spec.tree import Branch, preorder

Columns = Sequence[Sequence[Value]]


def newton_lessons(
    model: Additive, data: Dataset, recipe: Recipe, profile: Profile
) -> Iterator[Lesson]:
    """Each tree has two ledgers: on the exact gradients, and on those that its backend saw."""
    columns, targets = list(zip(*data.rows)), goals(data)
    seen_columns = cache(partial(_seen_columns, model, columns, recipe, profile))
    cast = single if profile.single_gradients else float
    noise = max(data.weights) if data.schema.labels else 0.0
    ledger_of = partial(newton_ledger, columns, recipe=recipe, noise=noise)
    offsets = _offsets(data, cast) if recipe.base_in_leaves else (0.0,) * len(targets)
    for start, scores in staged_scores(model, data):
        if start:
            offsets = (0.0,) * len(targets)
        elif recipe.base_in_leaves:
            scores = [offsets] * len(scores)
        outputs = list(zip(*map(model.output, scores)))[-len(targets) :]
        for turn, (goal, predicted) in enumerate(zip(targets, outputs)):
            slopes = partial(_slopes, data, recipe, goal, predicted)
            ledger = ledger_of(*slopes(float))
            view = cache(partial(_cast_ledger, ledger_of, slopes, cast))
            tree = model.trees[start + turn]
            rate = Fraction(recipe.learning_rate) * (
                isinstance(tree, Branch) or not recipe.base_in_leaves
            )
            yield Lesson(
                tree,
                ledger,
                features_for(model, 0),
                partial(_leaf, ledger, offsets[turn], rate),
                partial(_seen, view, seen_columns, recipe, profile),
                partial(_seen_leaf, view, offsets[turn], rate),
            )


def _cast_ledger(
    ledger_of: Callable[..., NewtonLedger],
    slopes: Callable[..., Any],
    cast: Callable[[float], float],
) -> NewtonLedger:
    return ledger_of(*slopes(cast))


def _offsets(data: Dataset, cast: Callable[[float], float]) -> tuple[float, ...]:
    targets = data.targets if data.schema.labels else tuple(map(cast, data.targets))  # type: ignore[arg-type]
    return base_scores(evolve(data, targets=targets, weights=tuple(map(cast, data.weights))))


def _slopes(
    data: Dataset,
    recipe: Recipe,
    goal: Sequence[float],
    predicted: Sequence[float],
    cast: Callable[[float], float],
) -> tuple[list[float], list[float]]:
    labels, weights = len(data.schema.labels), list(map(cast, data.weights))
    gradients = [cast((p - cast(y)) * w) for p, y, w in zip(predicted, goal, weights)]
    if not all(map(isfinite, gradients)):
        raise DataError("the gradients of this data are past the largest float")
    factor = recipe.softmax_curvature if labels > 2 else 1
    return gradients, [
        cast(factor * p * (1 - p) * w) if labels else w for p, w in zip(predicted, weights)
    ]


def _leaf(
    ledger: NewtonLedger, offset: float, rate: Fraction, node: Node
) -> tuple[Output, Fraction]:
    step, size = ledger.step(node)
    if ledger.weight(node) < ledger.least_weight and len(node[0]) == len(ledger.gradients):
        step = Fraction(0)  # Even the root is lighter than a leaf may be.
    return (float(Fraction(offset) + rate * step),), rate * size + abs(Fraction(offset))


def _seen_leaf(
    view: Callable[[], NewtonLedger], offset: float, rate: Fraction, node: Node
) -> Output:
    return _leaf(view(), offset, rate, view().node_of(node[0]))[0]


def _seen_columns(
    model: Additive, columns: Columns, recipe: Recipe, profile: Profile, binned: bool
) -> Columns:
    used = defaultdict(set)
    for node in (node for tree in model.trees for node in preorder(tree)):
        if isinstance(node, AtMost):
            used[node.feature].add(node.threshold)
    seen = list(columns)
    for index in features_for(model, 0):
        seen[index] = as_seen(columns[index], profile)
        if binned:
            seen[index] = as_binned(seen[index], sorted(used[index]), recipe)
    return seen


def _seen(
    view: Callable[[], NewtonLedger],
    seen_columns: Callable[[bool], Columns],
    recipe: Recipe,
    profile: Profile,
    node: Node,
    binned: bool,
) -> tuple[Ledger, Node]:
    """Only a split that is legal however its bins were counted must have been seen."""
    ledger = evolve(view(), columns=seen_columns(binned))
    node = ledger.node_of(node[0])
    if binned and estimates_counts(ledger, node, recipe, profile):
        # Each bin's count is its share of the hessians, rounded, and so is off by up to a half.
        sure = recipe.min_samples_leaf + Fraction(min(len(node[0]), recipe.max_bin or 0), 2)
        ledger = evolve(
            ledger, least_weight=max(ledger.least_weight, sure * ledger.weight(node) / len(node[0]))
        )
    return ledger, node


def estimates_counts(ledger: Ledger, node: Node, recipe: Recipe, profile: Profile) -> bool:
    """Whether the backend's counts of this node's rows are estimates that may be off."""
    return (
        profile.limits_count == "hessians"
        and recipe.min_samples_leaf > 0
        and isinstance(ledger, NewtonLedger)
        and len({ledger.hessians[row] for row in node[0]}) > 1
    )
