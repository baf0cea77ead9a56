"""The steps that the plans of all libraries have in common."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import fsum

from attrs import evolve

from purerf.backends.losses import LibraryLoss
from purerf.backends.plan import Bagging, Binning, Draw, Edges, Plan
from purerf.backends.profile import Profile
from purerf.spec.boosting.bins import bins_of
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.rounds import base_score
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.training import with_class_weights
from purerf.spec.data import Dataset, Number, Value, usable_rows
from purerf.spec.questions import AtMost
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Setting, Source
from purerf.spec.tree import Leaf, Tree, preorder


def plain_plan(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of a model that follows the specification. A library's plan starts from this."""
    training, source = model.training, model.source or Source()
    if refused := source.setting("refused"):
        raise UnsupportedError(f"training with {refused} cannot be audited")
    if training.limits.splitter not in ("best", "random"):
        raise UnsupportedError("ID3 and optimal trees cannot be audited")
    if model.source is None:  # `training_problems` says the rest.
        return Plan(model, data, profile, usable_rows(data))
    data = with_class_weights(training, data)
    if source.setting("class_weight") == "balanced":
        data = reweighted(data, balanced_weights(data.targets))
    plan = Plan(
        model,
        data,
        profile,
        usable_rows(data),
        row_count=source.setting("row_count"),
        groups=tuple(map(frozenset, source.setting("groups", ()))),
        prunes_upward=source.setting("prunes_upward", False),
        loss=None if training.loss is None else LibraryLoss(training.loss),
        assumed=source.setting("assumed", ""),
    )
    directions = source.setting("directions")
    return with_limits(plan, monotonic_cst=directions) if directions else plan


def handed_over_plan(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of a model from an unknown program, which says only what its JSON says."""
    plan = with_bags(plain_plan(model, data, profile))
    training, source, data = model.training, model.source, plan.data
    if source is None or (loss := plan.loss) is None:
        return plan
    if training.subsample < 1 and source_of(model).bags is None:
        plan = evolve(plan, unknown="the rows that each round drew; hand them over as `bags`")
    if training.colsample_bytree < 1 and source_of(model).subspaces is None:
        count = max(1, int(training.colsample_bytree * len(data.schema.features)))
        plan = with_unknown_features(plan, count)
    factor = source.setting("softmax_curvature", 1) if len(data.schema.labels) > 2 else 1
    loss, base = evolve(loss, hessian_factor=factor), base_of(plan, loss)
    plan = evolve(plan, loss=loss, binning=_handed_over_bins(model, source, data))
    if source.setting("base_in_leaves"):
        return evolve(plan, base_in_leaves=base, lone_leaf_steps=False)
    return evolve(plan, bases=[base, (0.0,) * len(base)])


def _handed_over_bins(model: Model, source: Source, data: Dataset) -> Binning | None:
    """`max_bins` claims the specification's bins, and `max_bin` any that are filled evenly."""
    if max_bins := model.training.max_bins:
        bins = bins_of(data, max_bins, model.training.limits.thresholds)
        edges = confirmed({at: one or () for at, one in enumerate(bins)}, model, data)
        return Binning(max_bins, data.weights, edges, edges_are_exact=True)
    if max_bin := source.setting("max_bin"):
        smallest = source.setting("min_data_in_bin", 1) or 3
        return Binning(
            max_bin, data.weights, smallest_bin=max(smallest, 3), separates_few_values=smallest == 1
        )
    return None


def with_bags(plan: Plan) -> Plan:
    """Give each tree the bag and the features that the model lists for it."""
    training, source, count = plan.model.training, plan.model.source, len(plan.model.trees)
    if source is None:
        return plan
    bags = source_of(plan.model).bags
    if bags is None and (source.setting("bootstrap") or training.max_samples):
        return evolve(plan, unknown="the trees' bags; audit the estimator, or hand over `bags`")
    draws = list(
        map(Draw, bags or [None] * count, source_of(plan.model).subspaces or [None] * count)
    )
    if bags is None or training.loss is not None:
        return evolve(plan, draws=draws)
    # The specification draws among the rows of positive weight, and others among all rows.
    weightless = {row for row, weight in enumerate(plan.data.weights) if not weight}
    draws_all = any(weightless.intersection(bag) for bag in bags)
    chances = [draws_all or weight > 0 for weight in plan.data.weights]
    replace = any(len(set(bag)) < len(bag) for bag in bags)
    return evolve(plan, draws=draws, bagging=Bagging(chances, replace, training.max_samples))


def with_unknown_features(plan: Plan, per_tree: int, per_node: int | None = None) -> Plan:
    """Each tree drew so many features, and each node so many of those, but which is not known."""
    per_node = per_node or min(per_tree, plan.model.training.limits.max_features or per_tree)
    plan = with_limits(plan, max_features=per_node)
    return evolve(plan, features_per_tree=per_tree, nodes_draw_alone=False)


def uses_only(trees: Sequence[Tree], features: Sequence[Sequence[int] | None]) -> bool:
    """Whether each tree asks only about the features that a replay gives it."""
    return all(
        isinstance(node, Leaf) or given is None or node.feature in given
        for tree, given in zip(trees, features)
        for node in preorder(tree)
    )


def thresholds_in(trees: Sequence[Tree]) -> Mapping[int, set[Number]]:
    """For each feature, the thresholds that some trees use."""
    used: dict[int, set[Number]] = defaultdict(set)
    for node in (node for tree in trees for node in preorder(tree)):
        if isinstance(node, AtMost):
            used[node.feature].add(node.threshold)
    return used


def confirmed(edges: Edges, model: Model, data: Dataset) -> Edges:
    """Edges that were worked out again, or none if the model divides a column somewhere else."""
    for feature, thresholds in thresholds_in(model.trees).items():
        for threshold in thresholds.difference(edges.get(feature, ())):
            if len({x <= threshold for row in data.rows if (x := row[feature]) is not None}) == 2:
                return {}
    return edges


def with_limits(plan: Plan, **changes: Setting) -> Plan:
    """Set limits that could not be worked out without the table."""
    training = plan.model.training
    training = evolve(training, limits=evolve(training.limits, **changes))
    return evolve(plan, model=evolve(plan.model, training=training))


def parts_of(plan: Plan) -> tuple[Source, Sum, SecondOrder]:
    """The source, the combination and the criterion of an imported second-order booster."""
    model, criterion = plan.model, plan.model.training.criterion
    if not isinstance(criterion, SecondOrder):
        raise UnsupportedError("this library's boosting is second-order, so method must be newton")
    assert model.source is not None
    assert isinstance(model.combination, Sum)
    return model.source, model.combination, criterion


def encoded_targets(plan: Plan) -> list[Sequence[float]]:
    """The targets of each score. Unlike the specification, two classes may have two scores."""
    assert isinstance(plan.model.combination, Sum)
    targets: Sequence[Value] = plan.data.targets
    if labels := plan.data.schema.labels[-len(plan.model.combination.base) :]:
        return [[float(target == label) for target in targets] for label in labels]
    return [list(map(float32, targets)) if plan.profile.single_gradients else targets]


def base_of(plan: Plan, loss: Loss) -> Scores:
    """The scores of a loss's best constant on the training rows."""
    assert isinstance(plan.model.combination, Sum)
    rows, link, scale = set(plan.rows), plan.model.combination.link, plan.model.combination.scale
    weights = tuple(weight * (row in rows) for row, weight in enumerate(plan.data.weights))
    data = evolve(plan.data, weights=weights)
    return tuple(base_score(loss, link, data, one) / scale for one in encoded_targets(plan))


def version_of(source: Source) -> tuple[int, ...]:
    """The major and the minor number of a library's release."""
    return tuple(int(part) for part in source.version.split(".")[:2] if part.isdecimal())


def is_weighted(data: Dataset) -> bool:
    """Libraries have other rules for quantiles when they are given weights."""
    return set(data.weights) != {1}


def category_order(model: Model, feature: int) -> Sequence[Value]:
    """The category of each of a feature's codes, if the library knows them by name."""
    return next((one.names for one in model.readings if one.feature == feature), ())


def balanced_weights(
    targets: Sequence[Value], weights: Sequence[Number] | None = None
) -> dict[Value, float]:
    """For each class, the factor that gives every class the same total.

    >>> from purerf.backends.planning import balanced_weights
    >>> balanced_weights("abbb")
    {'a': 2.0, 'b': 0.6666666666666666}
    """
    totals: dict[Value, float] = dict(Counter(targets))
    if weights is not None:
        totals = dict.fromkeys(totals, 0.0)
        for target, weight in zip(targets, weights):
            totals[target] += weight
    whole = fsum(totals.values())
    return {label: total and whole / (len(totals) * total) for label, total in totals.items()}


def reweighted(data: Dataset, factors: Mapping[Value, float]) -> Dataset:
    """Multiply each row's weight by its class's factor."""
    pairs = zip(data.weights, data.targets)
    return evolve(data, weights=tuple(weight * factors.get(label, 0) for weight, label in pairs))


def without_class_weights(model: Model) -> Model:
    """The model, as if it had been trained with no weights for its classes."""
    source = model.source
    if source is not None:
        kept = [one for one in source.settings if one[0] not in ("class_weight", "positive_weight")]
        source = evolve(source, settings=tuple(kept))
    return evolve(model, training=evolve(model.training, class_weight=None), source=source)
