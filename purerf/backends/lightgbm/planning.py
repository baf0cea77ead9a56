"""How LightGBM would train a model on a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from math import ceil, inf, nextafter
from typing import Any

from attrs import evolve

from purerf.backends.lightgbm import draws
from purerf.backends.lightgbm.bins import bin_edges, binned_codes, can_be_split, omits_first_bin
from purerf.backends.lightgbm.losses import loss_of
from purerf.backends.lightgbm.splits import LightGBMRules
from purerf.backends.lightgbm.text import ZERO
from purerf.backends.lightgbm.training import FACTS
from purerf.backends.plan import Binning, Draw, Plan, Unrecorded
from purerf.backends.planning import (
    base_of,
    category_order,
    confirmed,
    parts_of,
    plain_plan,
    uses_only,
    with_limits,
    with_unknown_features,
)
from purerf.backends.profile import Profile
from purerf.spec.arithmetic import float32
from purerf.spec.data import Bag, Dataset, Feature, Number, Value
from purerf.spec.model import Model
from purerf.spec.predict import leaf_for
from purerf.spec.questions import AtMost, OneOf, Question
from purerf.spec.tree import Branch, Leaf, Tree, fold, leaves

# How many rounds in a row may have been discarded, for finding no split in their bag.
_MOST_DISCARDED = 200


def plan_of(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of a LightGBM model."""
    plan = _with_ordered_categories_as_numbers(plain_plan(model, data, profile))
    source, _, _ = parts_of(plan)
    facts = {**FACTS, **dict(source.settings)}
    plan = evolve(plan, rows=range(len(data.rows)), lone_leaf_steps=False, ends_without_split=True)
    plan = evolve(
        plan, loss=loss_of(plan, facts), stops_unrecorded=bool(facts.get("stops_unrecorded"))
    )
    plan = _with_base(_with_bins(_with_draws(plan, facts), facts), facts)
    unrecorded: dict[Unrecorded, str] = {
        "offsets": "init_score (give it to the data as offsets=)",
        "rates": "a schedule of learning rates",
    }
    if facts.get("objective") == "custom":
        unrecorded["loss"] = "a custom objective (pass it as loss=)"
    if data.schema.labels and not facts.get("from_estimator"):
        unrecorded["class weights"] = "class_weight (pass class_weight=)"
    return evolve(plan, unrecorded=unrecorded)


def _with_ordered_categories_as_numbers(plan: Plan) -> Plan:
    """LightGBM splits an ordered category by thresholds on its codes."""
    model, data = plan.model, plan.data
    ordered = parts_of(plan)[0].setting("ordered", ())
    orders = {feature: category_order(model, feature) for feature in ordered}
    codes = {
        at: {name: code for code, name in enumerate(orders[at])} for at in orders if orders[at]
    }
    if not codes:
        return plan
    rows = tuple(
        tuple(codes[at].get(value) if at in codes else value for at, value in enumerate(row))
        for row in data.rows
    )

    def branch(question: Question, left: Tree, right: Tree) -> Tree:
        if isinstance(question, OneOf) and question.feature in codes:
            last = len(question.members) - 1
            edge = ZERO if last == 0 else nextafter(last + 0.5, inf)
            question = AtMost(question.feature, edge, question.missing_left)
        return Branch(question, left, right)

    def same(leaf: Leaf) -> Tree:
        return leaf

    features = [Feature(f.name) if at in codes else f for at, f in enumerate(data.schema.features)]
    schema = evolve(data.schema, features=tuple(features))
    model = evolve(
        model, schema=schema, trees=tuple(fold(one, same, branch) for one in model.trees)
    )
    return evolve(plan, model=model, data=evolve(data, schema=schema, rows=rows))


def _with_base(plan: Plan, facts: Mapping[str, Any]) -> Plan:
    """The first round's leaves include the base. A tree with no split gets it in any case."""
    assert plan.loss is not None
    base = base_of(plan, plan.loss)
    if plan.loss.renews_leaves:
        base = tuple(map(float32, base))
    if not facts.get("base_in_leaves"):
        is_custom = facts.get("objective") == "custom"
        pairs = zip(base, plan.model.trees)
        base = tuple(score * (isinstance(tree, Leaf) and not is_custom) for score, tree in pairs)
    return evolve(plan, base_in_leaves=base)


def _with_bins(plan: Plan, facts: Mapping[str, Any]) -> Plan:
    """The bins come from a sample of the rows, which is all of them in a small table."""
    data, smallest = plan.data, max(facts["min_data_in_bin"], 1)
    states = draws.generator(facts["data_random_seed"])
    sample = draws.sample(states, len(data.rows), facts["bin_construct_sample_cnt"])
    columns = list(zip(*(data.rows[row] for row in sample)))
    sizes = facts.get("max_bin_by_feature") or [facts["max_bin"]] * len(columns)
    edges: dict[int, Sequence[Number]] = {}
    categories: dict[int, Sequence[Value]] = {}
    for index, (feature, column, size) in enumerate(zip(data.schema.features, columns, sizes)):
        if feature.kind == "numeric":
            found = bin_edges(column, size, smallest)
            edges[index] = [nextafter(edge, -inf) if edge == -ZERO else edge for edge in found]
        else:
            names = category_order(plan.model, index)
            code_of = {name: code for code, name in enumerate(names)}
            kept = binned_codes([code_of.get(one, one) for one in column], size, smallest)
            categories[index] = [names[code] if names else code for code in kept]
    limits, names = plan.model.training.limits, "max_cat_to_onehot max_cat_threshold cat_smooth"
    rules = LightGBMRules(
        parts_of(plan)[2],
        min_data_in_leaf=limits.min_samples_leaf,
        categories=categories,
        has_missing=frozenset(index for index in edges if None in columns[index]),
        omits_first_bin=frozenset(
            index
            for index, own in edges.items()
            if None in columns[index] and omits_first_bin(columns[index], own)
        ),
        **{name: facts[name] for name in [*names.split(), "min_data_per_group", "cat_l2"]},
    )
    # Without the edges, allow for the uneven way in which the two signs divide the bins.
    binning = Binning(
        min(sizes),
        [1] * len(data.rows),
        confirmed(edges, plan.model, data),
        edges_are_exact=True,
        smallest_bin=2 * smallest,
        separates_few_values=False,
        fullest=3 / max(min(sizes) - 2, 1),
    )
    ignored = [
        index
        for index in facts.get("unusable", ())
        if len(categories.get(index, ())) > 1
        or (index in edges and can_be_split(columns[index], edges[index], limits.min_samples_leaf))
    ]
    return evolve(
        plan, binning=binning, rules=rules, subsets=rules.subsets, ignored_features=ignored
    )


def _with_draws(plan: Plan, facts: Mapping[str, Any]) -> Plan:
    model, count = plan.model, len(plan.data.schema.features)
    bags, discarded = _round_bags(plan, facts)
    size, fraction = model.trees_per_round, model.training.colsample_bytree
    rows = [bag for bag in bags for _ in range(size)]
    advice = "the rows must be in their training order, and training must not have been resumed"
    plan = evolve(plan, draws=list(map(Draw, rows)), unconfirmed=advice * (bags[0] is not None))
    unusable = facts.get("unusable", ())
    usable = [index for index in range(count) if index not in unusable]
    per_tree = draws.sample_size(len(usable), fraction)
    per_node = draws.sample_size(per_tree, facts["feature_fraction_bynode"])
    if per_tree == len(usable):
        return with_limits(plan, max_features=per_node) if 0 < per_node < per_tree else plan

    stream = draws.tree_features(facts["feature_fraction_seed"], usable, fraction)
    features = list(chain(*(islice(stream, size * n, size * (n + 1)) for n in discarded)))
    # Only a bag that is drawn in every round shows which rounds were discarded.
    is_whole = model.training.n_estimators in (None, model.rounds)
    is_in_step = is_whole or (bags[0] is not None and facts["bagging_freq"] == 1)
    if per_node < per_tree or not is_in_step or not uses_only(model.trees, features):
        return with_unknown_features(plan, per_tree, per_node)
    # The table, and not the model, must show that a feature is unusable.
    return evolve(
        plan, draws=[Draw(bag, sorted([*one, *unusable])) for bag, one in zip(rows, features)]
    )


def _round_bags(plan: Plan, facts: Mapping[str, Any]) -> tuple[Sequence[Bag | None], list[int]]:
    """Each round's bag, with one more, and how many rounds were discarded before each."""
    fraction, rounds = plan.model.training.subsample, plan.model.rounds
    by_class = facts["neg_bagging_fraction"], facts["pos_bagging_fraction"]
    is_by_class = min(by_class) < 1 and facts.get("objective") == "binary"
    if facts["bagging_freq"] <= 0 or (fraction == 1 and not is_by_class):
        return list(repeat(None, rounds + 1)), [0] * (rounds + 1)
    # The fraction is recorded to six digits, which may leave in doubt which side of a step it is.
    steps = [ceil((fraction + error) * draws.UNIFORM_STEPS) for error in (0, -5e-7, 5e-7)]
    options = [[step / draws.UNIFORM_STEPS] * len(plan.rows) for step in dict.fromkeys(steps)]
    if is_by_class:
        positive = plan.data.schema.labels[-1]
        options = [[by_class[target == positive] for target in plan.data.targets]]
    for chances in options:
        bags, discarded, fits = _replay(plan, facts, draws.bags(facts["bagging_seed"], chances))
        if fits:
            break
    return bags, discarded


def _replay(
    plan: Plan, facts: Mapping[str, Any], stream: Iterator[Bag]
) -> tuple[list[Bag], list[int], bool]:
    """A round that finds no split is discarded, though its draws are spent."""
    model, size = plan.model, plan.model.trees_per_round
    spare, fits = facts["num_iterations"] - model.rounds, True
    bags: list[Bag] = []
    discarded = [0] * (model.rounds + 1)
    for number in range(model.rounds + 1):
        # After a bag that happens to hold every row, LightGBM never draws again.
        if bags and (number % facts["bagging_freq"] or len(bags[-1]) == len(plan.rows)):
            bags.append(bags[-1])
            continue
        bag, trees = next(stream), model.trees[number * size : (number + 1) * size]
        while fits and not all(_fits(tree, bag, plan.data, spare > 0) for tree in trees):
            fits = discarded[number] < min(spare, _MOST_DISCARDED)
            if fits:
                bag = next(stream)
                discarded[number] += 1
        spare -= discarded[number]
        bags.append(bag)
    return bags, discarded, fits


def _fits(tree: Tree, bag: Bag, data: Dataset, leaf_by_leaf: bool) -> bool:
    """Whether a tree's recorded counts are those of a bag."""
    if isinstance(tree, Leaf):
        return True
    if sum(leaf.count for leaf in leaves(tree)) != len(bag):
        return False
    reached = Counter(id(leaf_for(tree, data.rows[row])) for row in bag if leaf_by_leaf)
    return not leaf_by_leaf or all(reached[id(leaf)] == leaf.count for leaf in leaves(tree))
