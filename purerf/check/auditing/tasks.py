"""For each tree of a model, the training problem that it was meant to solve."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, repeat
from math import fsum, isfinite
from operator import mul, sub
from typing import cast

from attrs import evolve, field, frozen

from purerf.backends.float32 import lowered
from purerf.backends.plan import Binning, Draw, Plan
from purerf.backends.planning import encoded_targets, thresholds_in
from purerf.check.auditing.bins import Spread, spread_of
from purerf.fast import ScoreColumns
from purerf.spec.advanced_trees.parameters import Bins, TrainingProblem
from purerf.spec.boosting.adaboost import mistakes, reweighted, tree_weight
from purerf.spec.boosting.overshoot import with_overshoot_test
from purerf.spec.boosting.rounds import Booster, pick, with_gradients
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.training import training_problems
from purerf.spec.data import Dataset, Number, Value
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import DataError
from purerf.spec.tree import Leaf, Tree

# It stands for the tree that would have come after the last.
_UNGROWN = Leaf((0.0,), 0, 1.0)


@frozen(eq=False, repr=False)
class Task:
    """One tree, and its problem."""

    index: int
    tree: Tree
    problem: TrainingProblem
    spreads: Mapping[int, Spread] = field(factory=dict)
    """For each feature that is binned at unknown edges, what is certain about them."""
    offset: float = 0.0
    """What each leaf holds besides its step."""
    errors: Sequence[float] = ()
    """For an imported booster, each row's target minus its prediction before this tree."""


def tasks_of(plan: Plan) -> Iterator[Task]:
    """The tasks in the order of the trees.

    An imported booster's tasks go on for one more round, whose trees are single leaves. Auditing
    those shows whether boosting had nothing left to split.
    """
    model = plan.model
    if model.source is None:
        return map(Task, count(), model.trees, training_problems(model, plan.data))
    if plan.loss is not None:
        return _boosting_tasks(plan)
    if model.training.method == "adaboost":
        return _adaboost_tasks(plan)
    return (
        Task(index, tree, _problem(plan, plan.data, index))
        for index, tree in enumerate(model.trees)
    )


def _problem(plan: Plan, data: Dataset, index: int) -> TrainingProblem:
    """The problem of predicting the targets from the rows and features that a tree drew."""
    training = plan.model.training
    draw = plan.draws[index] if index < len(plan.draws) else Draw()
    bag = plan.rows if draw.rows is None else draw.rows
    if max(bag, default=0) >= len(data.rows):
        raise DataError(f"the model drew row {max(bag)}, and the data has {len(data.rows)} rows")
    if plan.bagging is not None:
        weights = (plan.bagging.row_weights or (lambda _: data.weights))(bag)
        limits = training.limits
        has_size_limits = limits.min_samples_leaf > 1 or limits.min_samples_split > 2
        if plan.profile.limits_count == "distinct rows" and (
            has_size_limits or (plan.subsets and _has_categories(data))
        ):
            # A row's draws become its weight, so that it counts once.
            times = Counter(bag)
            bag, weights = sorted(times), [times[row] * one for row, one in enumerate(weights)]
        if weights is not data.weights:
            data = evolve(data, weights=tuple(weights))
    if not isinstance(training.criterion, SecondOrder):
        bag = [row for row in bag if data.weights[row]]
    features = range(len(data.schema.features)) if draw.features is None else draw.features
    return TrainingProblem(
        data=data,
        criterion=training.criterion,
        limits=training.limits,
        bag=bag,
        features=features,
        targets=data.targets,
    )


def _has_categories(data: Dataset) -> bool:
    return any(feature.kind != "numeric" for feature in data.schema.features)


def _adaboost_tasks(plan: Plan) -> Iterator[Task]:
    data, rate = plan.data, plan.model.training.learning_rate
    for index, tree in enumerate([*plan.model.trees, _UNGROWN]):
        least = plan.least_weight * fsum(data.weights)
        pairs = zip(data.weights, plan.data.weights)
        data = evolve(data, weights=tuple(first and max(weight, least) for weight, first in pairs))
        yield Task(index, tree, _problem(plan, data, index))
        wrong = mistakes(tree, data)
        if not 0 < fsum(map(mul, data.weights, wrong)) < fsum(data.weights):
            return
        data = reweighted(data, wrong, tree_weight(data, wrong, rate))


def _boosting_tasks(plan: Plan) -> Iterator[Task]:
    model, data, combination = plan.model, plan.data, plan.model.combination
    assert isinstance(combination, Sum)
    assert plan.loss is not None
    training = model.training
    booster = Booster(_problem(plan, data, 0), plan.loss, combination, encoded_targets(plan), 1.0)
    size, binning = len(combination.base), plan.binning
    trees = [*model.trees, *[_UNGROWN] * size]
    bins, spreads = _bins(plan, binning, model.trees)
    scores, unweighted = ScoreColumns(booster), evolve(data, weights=(1,) * len(data.rows))
    for index, tree in enumerate(trees):
        turn, offsets = index % size, plan.base_in_leaves if index < size else None
        if index == 0 and offsets:
            first = evolve(booster, combination=evolve(combination, base=offsets))
            predicted = ScoreColumns(first, scores.table).predictions()
        elif index % (size * plan.parallel_trees) == 0:
            predicted = scores.predictions()
        problem = evolve(_problem(plan, data, index), targets=booster.targets[turn])
        errors = list(map(sub, problem.targets, predicted[turn]))
        if training.clip_overshoot and training.loss:
            problem = with_overshoot_test(problem, training.loss, problem.targets, predicted[turn])
        problem = _with_gradients(plan, problem, predicted[turn], errors, unweighted)
        if binning and binning.by_hessians == "each tree":
            bins, spreads = _bins(plan, _weighted_by_hessians(binning, problem), [tree])
        elif binning and binning.by_hessians == "once" and index == 0:
            bins, spreads = _bins(plan, _weighted_by_hessians(binning, problem), trees)
        problem = evolve(problem, bins=bins)
        yield Task(index, tree, problem, spreads, offsets[turn] if offsets else 0.0, errors)
        scores.add(turn, tree)


def _with_gradients(
    plan: Plan,
    problem: TrainingProblem,
    outputs: Sequence[float],
    errors: Sequence[float],
    unweighted: Dataset,
) -> TrainingProblem:
    """Second-order libraries keep rows of weight zero, so weights go into the derivatives."""
    assert plan.loss is not None
    weights = problem.data.weights
    if not all(map(isfinite, errors)):
        raise DataError("the gradients of this data are past the largest float")
    loss = plan.loss.for_all_rows(pick(errors, plan.rows), pick(weights, plan.rows))
    rate = plan.model.training.learning_rate / plan.parallel_trees
    problem = with_gradients(problem, loss, rate, outputs)
    if not isinstance(problem.criterion, SecondOrder) or weights == unweighted.weights:
        return problem
    pairs = [(g * weight, h * weight) for (g, h), weight in zip(problem.targets, weights)]
    return evolve(problem, data=unweighted, targets=pairs)


def _weighted_by_hessians(binning: Binning, problem: TrainingProblem) -> Binning:
    weights = list(repeat(0.0, len(problem.targets)))
    for row in problem.bag:
        weights[row] = problem.targets[row][1] * binning.weights[row]
    return evolve(binning, weights=weights)


def _bins(
    plan: Plan, binning: Binning | None, trees: Sequence[Tree]
) -> tuple[Bins | None, dict[int, Spread]]:
    """The edges that can be trusted, and for each other numeric feature what is certain.

    Edges that leave a bin too full are not trusted: they may have been made from other data.
    """
    if binning is None:
        return None, {}
    used, features = thresholds_in(trees), plan.data.schema.features
    edges: list[tuple[Number, ...] | None] = [()] * len(features)
    spreads: dict[int, Spread] = {}
    for feature, column in enumerate(zip(*plan.data.rows)):
        known = binning.edges.get(feature)
        if features[feature].kind != "numeric":
            continue
        if known is not None and (
            binning.edges_are_exact or spread_of(column, binning, known).fits_known_edges
        ):
            edges[feature] = tuple(known)
            continue
        edges[feature], spreads[feature] = _unknown_bins(
            plan, column, binning, known or used[feature]
        )
    # The fast search takes None for a feature that has no bins.
    return cast(Bins, tuple(edges)) if any(edges) else None, spreads


def _unknown_bins(
    plan: Plan, column: Sequence[Value], binning: Binning, known: Iterable[Number]
) -> tuple[tuple[Number, ...] | None, Spread]:
    """A few thresholds to search first, and what is certain about the library's own.

    If none of those thresholds beats a split, then nothing that the library certainly had does.
    There are none if the cast merges many values, since what that costs must be measured.
    """
    casts = plan.profile.single_inputs
    spread = spread_of([x and float32(x) for x in column] if casts else column, binning, known)
    ends = (lowered(value, cast=True) if casts else value for value in spread.last_values())
    edges = tuple(sorted({*ends, *known}))
    loose = evolve(binning, fullest=2 * binning.fullest)  # A few merged values do not matter.
    is_fine_enough = not casts or spread_of(column, loose, edges).fits_known_edges
    return edges if is_fine_enough else None, spread
