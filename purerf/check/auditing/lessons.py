"""Lessons: for each tree of a model, the rows and the targets that it was meant to learn."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from operator import sub

from attrs import evolve, frozen

from purerf.analysis.sampling import select_rows
from purerf.backends.model import Imported
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe
from purerf.check.auditing.ledgers import CartLedger, Ledger, Node, cart_ledger
from purerf.check.auditing.views import as_seen
from purerf.fast.search import FastSearch, fast_search
from purerf.spec.additive import Additive
from purerf.spec.boost import GradientBoosting, goals, newton_step, step_length, subsample
from purerf.spec.data import Bag, Dataset, Schema, usable_rows, weighted_sum
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.forest import Forest, bag_of
from purerf.spec.keys import child
from purerf.spec.models import Model, trees_of
from purerf.spec.parameters import Growth
from purerf.spec.predict import Output, leaf_for
from purerf.spec.tree import Tree


@frozen
class Lesson:
    """One tree's task."""

    tree: Tree
    ledger: Ledger
    features: Sequence[int]
    """Those that the tree could use."""
    leaf: Callable[[Node], tuple[Output, Fraction]]
    """A leaf's right value, and the size of what it averages."""
    seen: Callable[[Node, bool], tuple[Ledger, Node]]
    """A node under the backend's conventions, and if asked, under its bins too."""
    seen_leaf: Callable[[Node], Output] | None = None


def cart_lessons(model: Model, data: Dataset, recipe: Recipe, profile: Profile) -> Iterator[Lesson]:
    """Trees on the targets themselves, each with its bag."""
    growth = _growth(recipe, data.schema)
    plain = data if recipe.weighted_bags else evolve(data, weights=(1,) * len(data.rows))
    searches, usable = fast_search(plain, growth), usable_rows(data)
    for index, tree in enumerate(trees_of(model)):
        bag = _bag(model, recipe, data, usable, index)
        drawn = plain
        if len(bag) > len(data.rows) or (
            profile.limits_count == "distinct rows"
            and recipe.min_samples_leaf > 1
            and recipe.bootstrap
        ):
            times = Counter(bag)  # A row's draws become its weight, and it counts once.
            drawn = evolve(
                plain, weights=tuple(w * times[row] for row, w in enumerate(plain.weights))
            )
            search = fast_search(drawn, growth)(usable_rows(drawn))
        else:
            search = searches(bag)
        ledger = cart_ledger(search, drawn)
        leaf = partial(_mean_leaf, ledger)
        yield Lesson(
            tree, ledger, features_for(model, index), leaf, partial(_seen, ledger, profile)
        )


def _growth(recipe: Recipe, schema: Schema) -> Growth:
    criterion = recipe.criterion or ("gini" if schema.labels else "squared_error")
    if (criterion == "squared_error") == bool(schema.labels):
        raise ParameterError(f"criterion={criterion!r} does not suit {schema.task}")
    return Growth(criterion, len(schema.features), min_samples_leaf=max(recipe.min_samples_leaf, 1))


def _bag(model: Model, recipe: Recipe, data: Dataset, usable: Bag, index: int) -> Bag:
    if isinstance(model, Forest):
        return bag_of(model, usable, index)
    if not isinstance(model, Imported) or not recipe.bootstrap:
        return usable
    if model.bags is None:
        raise ParameterError(
            "the trees' bags are not saved with a model; audit the estimator itself"
        )
    if max(model.bags[index], default=0) >= len(data.rows):
        raise DataError(
            f"the model drew row {max(model.bags[index])}, and the data has {len(data.rows)} rows"
        )
    if not (
        bag := [row for row in model.bags[index] if data.weights[row] or not recipe.weighted_bags]
    ):
        raise DataError(f"the bag of tree {index} has no row of any weight")
    return bag


def features_for(model: Model, index: int) -> Sequence[int]:
    """Other libraries' ways with categories are their own, so only purerf's are searched."""
    features = model.schema.features
    if not isinstance(model, Imported):
        return range(len(features))
    given = model.subspaces[index] if model.subspaces else range(len(features))
    own_rules = model.source.library == "unknown"
    return [feature for feature in given if own_rules or features[feature].kind == "numeric"]


def _mean_leaf(ledger: CartLedger, node: Node) -> tuple[Output, Fraction]:
    return ledger.search.leaf(node).value, ledger.size(node)


def _seen(ledger: CartLedger, profile: Profile, node: Node, binned: bool) -> tuple[Ledger, Node]:
    """Gaps depend on which values are in the node, so the view is made of its rows alone."""
    search: FastSearch = ledger.search
    bag = _samples(search, node)
    part = select_rows(ledger.data, bag)
    columns = [
        as_seen(column, profile) if feature.kind == "numeric" else column
        for feature, column in zip(part.schema.features, zip(*part.rows))
    ]
    part = evolve(part, rows=tuple(zip(*columns)))
    view = cart_ledger(
        fast_search(part, search.table.growth)(range(len(bag))), part, ledger.least_size
    )
    return view, view.root


def _samples(search: FastSearch, node: Node) -> list[int]:
    mask = search.table.packing.mask
    return [row for row in node[0] for _ in range(search.drawn.tallies[row] & mask)]


def staged_scores(model: Additive, data: Dataset) -> Iterator[tuple[int, list[tuple[float, ...]]]]:
    """Before each round, the position of its first tree and each row's scores."""
    scores, size = [model.base] * len(data.rows), len(model.base)
    for start in range(0, len(model.trees), size):
        yield start, scores
        trees = model.trees[start : start + size]
        scores = [
            model.added(before, [leaf_for(tree, row).value[0] for tree in trees])
            for before, row in zip(scores, data.rows)
        ]


def residual_lessons(
    model: Additive, data: Dataset, recipe: Recipe, profile: Profile
) -> Iterator[Lesson]:
    """Regression trees on what the rounds before got wrong, with a Newton step in each leaf."""
    regression, targets = Schema(data.schema.features), goals(data)
    growth, labelled = _growth(recipe, regression), bool(data.schema.labels)
    rate = step_length(recipe.learning_rate, len(data.schema.labels))
    for start, scores in staged_scores(model, data):
        bag = usable_rows(data)
        if isinstance(model, GradientBoosting) and model.key:
            bag = subsample(bag, model.boosting.subsample, child(model.key, start // len(targets)))
        outputs = list(zip(*map(model.output, scores)))[-len(targets) :]
        for turn, (goal, predicted) in enumerate(zip(targets, outputs)):
            slopes = evolve(data, schema=regression, targets=tuple(map(sub, goal, predicted)))
            ledger = cart_ledger(fast_search(slopes, growth)(bag), slopes, int(labelled))
            curvatures = [p * (1 - p) if labelled else 1 for p in predicted]
            leaf = partial(_stepped_leaf, ledger, rate, curvatures)
            seen = partial(_seen, ledger, profile)
            yield Lesson(model.trees[start + turn], ledger, features_for(model, 0), leaf, seen)


def _stepped_leaf(
    ledger: CartLedger, rate: Fraction, curvatures: Sequence[float], node: Node
) -> tuple[Output, Fraction]:
    weights, rows = ledger.data.weights, node[0]
    step = newton_step(rate, weights, ledger.search.table.targets, curvatures, rows)
    curvature = weighted_sum([weights[row] for row in rows], [curvatures[row] for row in rows])
    size = max(ledger.size(node), ledger.least_size * (1 + abs(Fraction(step))))
    return (step,), rate * size * ledger.weight(node) / curvature if curvature else Fraction(2**200)
