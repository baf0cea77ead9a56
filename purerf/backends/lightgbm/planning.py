"""How LightGBM would train a model on a table."""

from collections.abc import Sequence
from math import inf, nextafter

from attrs import evolve

from purerf.api.settings import Settings
from purerf.backends.lightgbm import draws
from purerf.backends.lightgbm.bins import bin_edges, binned_codes, can_be_split, omits_first_bin
from purerf.backends.lightgbm.losses import loss_of
from purerf.backends.lightgbm.sampling import with_draws
from purerf.backends.lightgbm.splits import LightGBMRules
from purerf.backends.lightgbm.text import ZERO
from purerf.backends.lightgbm.training import FACTS
from purerf.backends.plan import Binning, Plan, Unrecorded
from purerf.backends.planning import (
    base_of,
    category_order,
    confirmed,
    encoded_targets,
    parts_of,
    plain_plan,
)
from purerf.backends.profile import Profile
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Feature, Number, Value
from purerf.spec.questions import AtMost, OneOf, Question
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch, Leaf, Tree, fold


def plan_of(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of a LightGBM model."""
    plan = _with_ordered_categories_as_numbers(plain_plan(model, data, profile))
    source, _, _ = parts_of(plan)
    facts = {**FACTS, **dict(source.settings)}
    plan = evolve(plan, rows=range(len(data.rows)), lone_leaf_steps=False, ends_without_split=True)
    plan = evolve(
        plan, loss=loss_of(plan, facts), stops_unrecorded=bool(facts.get("stops_unrecorded"))
    )
    plan = _with_base(with_draws(_with_bins(plan, facts), facts), facts)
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


def _with_base(plan: Plan, facts: Settings) -> Plan:
    """The first round's leaves include the base. A tree with no split gets it in any case."""
    assert plan.loss is not None
    base = base_of(plan, plan.loss)
    if plan.loss.renews_leaves and plan.data.offsets is None:  # Rows of weight zero count too.
        quantile = plan.loss.initial_prediction(encoded_targets(plan)[0], plan.data.weights)
        base = (float32(float(quantile)),)
    if not facts.get("base_in_leaves"):
        is_custom = facts.get("objective") == "custom"
        pairs = zip(base, plan.model.trees)
        base = tuple(score * (isinstance(tree, Leaf) and not is_custom) for score, tree in pairs)
    return evolve(plan, base_in_leaves=base)


def _with_bins(plan: Plan, facts: Settings) -> Plan:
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
