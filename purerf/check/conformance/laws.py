"""Every law, as a kind of model, a check, and the cases to try it on."""

from collections.abc import Sequence
from functools import partial
from inspect import cleandoc

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import LOSSES, USUAL_LIMITS, ModelKind
from purerf.check.case import Parameters
from purerf.check.conformance import bag_checks as bags
from purerf.check.conformance import boosting_checks as rounds
from purerf.check.conformance import draw_checks as draws
from purerf.check.conformance import ensemble_ladder_tables as large_ensembles
from purerf.check.conformance import identical_tables as exact
from purerf.check.conformance import ladder_checks as large
from purerf.check.conformance import ladder_tables as large_tables
from purerf.check.conformance import race_tables as races
from purerf.check.conformance import small_tables as tables
from purerf.check.conformance import tree_checks as trees
from purerf.check.conformance.ensemble_tables import (
    boosting,
    forests,
    limited_forests,
    lone_trees,
    newton,
)
from purerf.check.conformance.ladder import around_powers
from purerf.check.conformance.law import (
    EXTREMES,
    Build,
    Drawn,
    Ladder,
    Law,
    LawCheck,
    Repeated,
    Trials,
)
from purerf.check.conformance.race_tables import race
from purerf.check.conformance.small_tables import DIFFICULTIES, CaseMaker, limited, mixed, small


def _law(kind: ModelKind, check: LawCheck, trials: Trials, name: str = "", says: str = "") -> Law:
    """By default it has the name of its check, and the first paragraph of its docstring."""
    sentence = cleandoc(check.__doc__ or "").partition("\n\n")[0].replace("\n", " ")
    return Law(name or check.__name__, says or sentence, kind, check, trials)


_tree, _forest = partial(_law, "tree"), partial(_law, "forest")
_boosting, _newton = partial(_law, "boosting"), partial(_law, "newton_boosting")


def _greedy(name: str, says: str, cases: CaseMaker, effort: float = 1) -> Law:
    trials = Drawn(cases, effort, droppable=tuple(tables.LIMITS))
    return _tree(trees.grows_a_greedy_tree, trials, name, says)


def _steps(
    name: str, says: str, cases: CaseMaker, check: LawCheck = rounds.takes_newton_steps
) -> Law:
    return _newton(check, Drawn(cases), f"newton_{name}", says)


def _treats(subject: str, difficulty: str) -> str:
    return f"{subject} {difficulty.replace('_', ' ')} as a single tree does."


_DEPTH = ("max_depth",)
_IMPURITIES = {"gini": "Gini impurity", "entropy": "entropy", "squared_error": "squared error"}
_BINARY = small(
    values=tables.SMALL[:1], feature_counts=(2, 2), sizes=(4, 8), targets=[st.integers(0, 3)]
)
_TIED = small(values=tables.SMALL[:2], feature_counts=(1, 2), sizes=(5, 8))
_CATEGORICAL_STUMPS = small(
    having="categories", given={"max_depth": st.just(1)}, feature_counts=(1, 1), gaps=[False]
)

_TREES = [
    _greedy(
        "greedy_growth", "Each node takes a best split, until it is pure or has none.", small()
    ),
    *(
        _greedy(
            f"best_{name}_stump",
            f"A stump reaches the least {words} that any split can.",
            tables.stumps(name),
            2,
        )
        for name, words in _IMPURITIES.items()
    ),
    _greedy(
        "interactions",
        "A feature that gains nothing at a node is still tried there and below, as XOR needs.",
        _BINARY,
        5,
    ),
    _tree(trees.equal_values_stay_together, Drawn(_TIED, 0.5, droppable=_DEPTH)),
    _greedy(
        "missing_values",
        "Missing values are tried on each side, and on a side alone.",
        small(having="missing_values", sizes=(4, 8)),
        2,
    ),
    _greedy(
        "categories",
        "A split on categories takes the best subset of them.",
        small(having="categories"),
        2,
    ),
    _tree(trees.new_values_go_with_a_neighbour, Drawn(small(feature_counts=(1, 1)), 0.5)),
    _tree(trees.a_new_category_goes_with_the_weight, Drawn(_CATEGORICAL_STUMPS, 0.5)),
    _tree(trees.a_new_category_goes_as_declared, Drawn(_CATEGORICAL_STUMPS, 0.5)),
    _tree(trees.a_row_is_answered_alone, Drawn(small(), 0.3)),
    _tree(trees.fitting_again_changes_nothing, Drawn(small(feature_counts=(2, 3)), 0.5)),
    _tree(trees.predictions_follow_the_model, Drawn(mixed())),
    _tree(trees.one_more_node_than_edges, Drawn(mixed(), 0.3)),
    _tree(trees.monotone_transforms, Drawn(small(), 0.5, droppable=_DEPTH)),
    _tree(trees.xor_at_depth_two, Drawn(tables.corners, 0.3, shrinks=False)),
]

_LIMITS = [
    *(
        _greedy(name, f"Growth stops where {name} says, and nowhere else.", limited(name), 1.5)
        for name in USUAL_LIMITS
    ),
    _greedy(
        "weights",
        "Weights count in every split and leaf, and a zero removes its row.",
        small(having="weights"),
        2,
    ),
    _tree(
        trees.limits_count_rows,
        Drawn(limited("min_samples_leaf", having="weights"), droppable=tuple(tables.LIMITS)),
    ),
]

_EXTREMES = [
    _greedy(
        "empty_columns",
        "A column with no value at all is passed over.",
        tables.with_an_empty_column,
        0.1,
    ),
    _greedy(
        "neighbouring_values",
        "Two values are told apart, however close.",
        tables.numbers(tables.neighbours),
    ),
    _greedy(
        "huge_values",
        "Values near the largest are split like any others.",
        tables.numbers(tables.huge),
    ),
    _greedy("tiny_values", "The units of a feature do not matter.", tables.numbers(tables.tiny)),
    _greedy(
        "offset_targets",
        "Adding a large constant to the targets changes no split.",
        tables.targets(lambda step, precision: (1e4 if precision == "float32" else 1e9) + step),
    ),
    _greedy(
        "tiny_targets",
        "The units of the targets do not matter.",
        tables.targets(lambda step, precision: step * 2.0**-30),
    ),
]

_CLASS_WEIGHTS = tables.adding(small(criteria=["gini"]), "class_weight", tables.class_weights)
_MONOTONE = tables.constrained(small(tasks=["regression"], sizes=(4, 8), feature_counts=(1, 2)))

# A backend opts in to each of these criteria, limits and constraints.
_OPTIONS = [
    _greedy(
        "absolute_error",
        "Each node takes the split of least absolute error, and a leaf holds a weighted median.",
        tables.perhaps_weighted("absolute_error"),
        2,
    ),
    _greedy(
        "poisson_deviance",
        "Each node takes the split of least Poisson deviance among those that predict no zero.",
        tables.perhaps_weighted("poisson", targets=[st.integers(0, 2), st.integers(0, 9)]),
        2,
    ),
    _greedy(
        "best_first_growth",
        "With max_leaf_nodes, the leaf whose split lowers impurity most is always split next.",
        limited("max_leaf_nodes"),
        2,
    ),
    _greedy(
        "min_weight_fraction_leaf",
        "Each side of a split has at least this fraction of the whole weight.",
        limited("min_weight_fraction_leaf", having="weights"),
    ),
    _tree(trees.class_weights_are_row_weights, Drawn(_CLASS_WEIGHTS, droppable=_DEPTH)),
    _tree(trees.monotone_constraints, Drawn(_MONOTONE, 3)),
]

_ONE_COLUMN = forests(1, mixed, weights=[st.just(1)], feature_counts=(1, 1), shallow=False)
# No weight is zero, since a bag of a few such rows could have no weight at all.
_MIXED_FORESTS = forests(1, mixed, some_weights=tables.WEIGHTS[:1])
_DIGITS = bags.constant_feature([8**row for row in range(6)], 1)
_ONE_IN_SIX = bags.constant_feature([1, 0, 0, 0, 0, 0], 200)
_THREE_TO_ONE = bags.constant_feature([1, 0] * 32, 200, [3, 1] * 32)


def _in_a_forest(law: Law) -> Law:
    assert isinstance(law.trials, Drawn)
    trials = evolve(law.trials, strategy=lone_trees(law.trials.strategy), effort=0.4)
    says = f"A forest's trees obey the law {law.name} as a single tree does."
    return _forest(law.check, trials, f"forests_with_{law.name}", says)


_FORESTS = [
    _forest(bags.a_forest_averages_its_trees, Drawn(forests(None), 0.5, droppable=_DEPTH)),
    _forest(bags.bags_are_n_draws_with_replacement, Repeated(_DIGITS)),
    _forest(bags.bags_are_drawn_without_replacement, Repeated(_DIGITS)),
    _forest(bags.each_tree_has_its_own_bag, Repeated(_ONE_IN_SIX, 5)),
    _forest(bags.bags_keep_the_weights, Repeated(_THREE_TO_ONE)),
    _forest(bags.a_forest_fits_repeated_rows, Drawn(_ONE_COLUMN, 0.2)),
    _forest(bags.forests_pass_an_audit, Drawn(_MIXED_FORESTS, droppable=_DEPTH)),
    *(
        _forest(
            bags.a_forest_averages_its_trees,
            Drawn(forests(None, having=difficulty, sizes=(4, 8)), droppable=_DEPTH),
            f"forests_with_{difficulty}",
            _treats("A forest's trees treat", difficulty),
        )
        for difficulty in DIFFICULTIES
    ),
    *(_in_a_forest(law) for law in (*_LIMITS, *_OPTIONS) if law.name != "weights"),
    _forest(bags.bagged_trees_keep_to_limits, Repeated(bags.line)),
    _forest(
        bags.forests_pass_an_audit,
        Drawn(limited_forests),
        "limited_forests_pass_an_audit",
        "Under each limit, each tree of a forest is a right one for its own bag.",
    ),
    _forest(draws.votes_are_as_declared, Repeated(draws.narrow_majority)),
    _forest(draws.neighbouring_seeds_share_no_tree, Repeated(draws.scattered)),
    _forest(
        trees.fitting_again_changes_nothing,
        Drawn(forests(1), 0.3),
        "the_key_decides_the_forest",
        "The same key gives the same forest, whatever was fitted in between.",
    ),
    _forest(
        trees.predictions_follow_the_model,
        Drawn(_MIXED_FORESTS, 0.3),
        "predictions_follow_the_forest",
        "A backend's predictions are its forest's, at every threshold and for missing values.",
    ),
    _forest(draws.features_are_drawn_evenly, Repeated(draws.sixteen_twins)),
    _forest(draws.max_features_are_searched, Repeated(draws.ranked(1))),
    _forest(
        draws.max_features_are_searched,
        Repeated(draws.ranked(4)),
        "sets_of_features_are_drawn_evenly",
        "Every set of four features in eight is as likely to be searched as any other.",
    ),
    _forest(
        draws.max_features_are_searched,
        Repeated(draws.ranked(2, features=10, trees=2000)),
        "pairs_of_features_are_drawn_evenly",
        "Within one large forest, every set of two features in ten is searched about as often.",
    ),
    _forest(draws.features_are_drawn_at_each_node, Repeated(draws.product_of_two)),
    _forest(draws.features_are_drawn_for_each_tree, Repeated(draws.product_of_two)),
    _forest(draws.further_features_are_drawn, Repeated(draws.with_a_constant, 10)),
]

_BOOSTING = [
    _boosting(rounds.rounds_fit_the_residuals, Drawn(boosting())),
    *(
        _boosting(
            rounds.rounds_fit_the_residuals,
            Drawn(boosting(having=difficulty, sizes=(4, 8))),
            f"boosting_with_{difficulty}",
            _treats("Each round of boosting treats", difficulty),
        )
        for difficulty in DIFFICULTIES
    ),
    _boosting(
        trees.predictions_follow_the_model,
        Drawn(boosting(mixed), 0.3),
        "predictions_follow_the_rounds",
        "A backend's predictions are its boosted model's, at every threshold.",
    ),
]

# After one round, a renewed leaf puts a score on a target, where rounding decides the gradient.
_ONE_ROUND = "absolute_error", "quantile"
_PENALTY = st.sampled_from([0.5, 1, 3])
# As in `small_tables.LIMITS`, rounding cannot decide a comparison with one of these.
_ODD_AMOUNTS = st.sampled_from([0.2309, 1.307, 2.309, 7.013])
_NARROW: tables.SmallOptions = {"sizes": (4, 8), "feature_counts": (1, 2)}

_NEWTON_BOOSTING = [
    *(
        _steps(
            loss,
            f"Each round's splits and leaves follow from the gradients and hessians of {loss}.",
            newton(loss, n_estimators=st.just(1)) if loss in _ONE_ROUND else newton(loss),
        )
        for loss in LOSSES
    ),
    *(
        _steps(
            f"with_{difficulty}",
            _treats("Second-order boosting treats", difficulty),
            newton(options={"having": difficulty}),
        )
        for difficulty in DIFFICULTIES
    ),
    _steps(
        "reg_lambda",
        "The L2 penalty is added to the sum of hessians, in every gain and every leaf.",
        newton(reg_lambda=_PENALTY),
    ),
    _steps(
        "reg_alpha",
        "The L1 penalty shrinks the sum of gradients toward zero, in every gain and every leaf.",
        newton(reg_alpha=_PENALTY),
    ),
    _steps(
        "min_split_gain",
        "A split is taken only if its gain, which is not halved, reaches min_split_gain.",
        newton(min_split_gain=_ODD_AMOUNTS, max_depth=st.just(1)),
    ),
    _steps(
        "min_child_weight",
        "The hessians on each side of a split add up to at least min_child_weight.",
        newton(options={"having": "weights"}, min_child_weight=_ODD_AMOUNTS),
    ),
    _steps(
        "best_first_growth",
        "With max_leaf_nodes, the leaf whose split gains most is always split next.",
        newton(options={"sizes": (4, 8)}, max_leaf_nodes=st.integers(3, 4), max_depth=st.just(3)),
    ),
    _steps(
        "monotone_constraints",
        "A constrained model is monotone on all inputs, and its stumps are the best that are.",
        tables.constrained(newton(options=_NARROW, max_depth=st.integers(1, 3))),
        rounds.is_monotone,
    ),
    _steps(
        "predictions",
        "A backend's predictions are its second-order model's, at every threshold.",
        newton(),
        trees.predictions_follow_the_model,
    ),
    _steps(
        "max_bins",
        "A feature is cut into at most max_bins bins, and with a bin for each value none is lost.",
        newton(options=_NARROW | {"feature_counts": (1, 1)}, max_bins=st.sampled_from([2, 3, 16])),
        rounds.keeps_to_its_bins,
    ),
]


def _identical(kind: ModelKind, name: str, says: str, cases: CaseMaker, effort: float = 1) -> Law:
    trials = Drawn(exact.if_identical(cases), effort)
    return _law(kind, trees.is_the_specifications, trials, f"{name}_the_specifications", says)


_IDENTICAL = [
    _identical(
        "tree",
        "the_tree_is",
        "Every question, leaf and prediction is the one that the literal definition gives.",
        exact.trees,
        5,
    ),
    _identical(
        "tree",
        "every_option_is",
        "With each further criterion, limit and constraint, the tree is the literal definition's.",
        exact.cases_of(_OPTIONS),
    ),
    _identical(
        "boosting",
        "the_rounds_are",
        "Gradient boosting of squared error grows the trees of the literal definition.",
        exact.cases_of(_BOOSTING),
    ),
    _identical(
        "newton_boosting",
        "the_newton_rounds_are",
        "Second-order boosting grows the trees of the literal definition, bins included.",
        exact.cases_of(_NEWTON_BOOSTING),
    ),
    _identical(
        "forest",
        "the_forest_is",
        "Every tree is the one that the literal definition grows from the same key.",
        exact.forests,
    ),
]

# Past a thousand, fewer sizes are tried. A fault that begins between two of them is still there
# at the next, and is then traced back to where it begins.
_BATCHES = [*around_powers(16, 1024), 4097]
_SOME_ROWS = [*around_powers(16, 512), 1025, 4097]
_ROWS = [*around_powers(16, 1024), 4097, 16385, 65536, 65537]
_RACED_ROWS = [*around_powers(16, 1024), 4097, 16385]
_UP_TO_257 = around_powers(8, 256)
_ODD = [2**power + 1 for power in range(1, 10)]

_STUMP = {"n_estimators": 1, "max_depth": 1}
_TWO_ROUNDS = {"n_estimators": 2, "max_depth": 2}
_NO_PENALTY: Parameters = {"loss": "squared_error", "reg_lambda": 0, "min_child_weight": 0}
_as_forest, _as_boosting = large_ensembles.as_forest, large_ensembles.as_boosting

_LADDER = [
    _tree(
        large.answers_a_large_batch,
        Ladder("batch", _BATCHES, large_tables.seven_rows),
        "large_batches",
        "A row gets the same answer in a batch of any size.",
    ),
    _tree(
        large.gives_the_only_right_answers,
        Ladder("rows", _ROWS, large_tables.signed_rows),
        "many_rows",
        "Every row counts in a stump, negative numbers are in order, and the two zeros are one.",
    ),
    _tree(
        large.gives_the_only_right_answers,
        Ladder("rows", _ROWS, large_tables.lone_last_row),
        "the_last_row_decides",
        "One last row of another class is split off, however many come before it.",
    ),
    _tree(
        large.gives_the_only_right_answers,
        Ladder("rows", _SOME_ROWS, large_tables.half_in_each_leaf),
        "large_leaf_limits",
        "A leaf limit of half the rows holds to the row.",
    ),
    _tree(
        large.halves_the_values,
        Ladder("values", [*_SOME_ROWS, 65537], large_tables.distinct_values),
        "many_values",
        "Every threshold is tried, however many values a feature has.",
    ),
    _tree(
        large.splits_on_bins,
        Ladder("rows", [257, 1025, 4097], large_tables.distinct_values),
        "many_binned_values",
        "With more values than bins, a stump still takes a good split and has right leaves.",
    ),
    _tree(
        large.leaves_are_means,
        Ladder("rows", _SOME_ROWS, large_tables.mixed_columns),
        "many_mixed_rows",
        "A tree on a noisy table with weights, missing values and categories is right.",
    ),
    _tree(
        large.gives_the_only_right_answers,
        Ladder("features", _UP_TO_257, large_tables.wide_rows),
        "many_features",
        "The last feature is searched, however many come before it.",
    ),
    _tree(
        large.gives_the_only_right_answers,
        Ladder("classes", _UP_TO_257, large_tables.many_classes),
        "many_classes",
        "The last class is counted and predicted, however many come before it.",
    ),
    _tree(
        large.sets_categories_apart,
        Ladder("categories", _UP_TO_257, large_tables.many_categories),
        "many_categories",
        "The last category goes its own way, however many come before it.",
    ),
    _tree(
        large.fits_every_row,
        Ladder("depth", around_powers(8, 128), large_tables.chain),
        "deep_trees",
        "A tree with no limit grows as deep as its rows need.",
    ),
    _tree(
        large.fits_every_row,
        Ladder("nodes", [15, 17, 255, 257, 1025, 4097, 65537], large_tables.grid),
        "many_nodes",
        "A tree with no limit has as many nodes as its rows need.",
    ),
    _forest(
        large.answers_a_large_batch,
        Ladder("batch", _BATCHES, _as_forest(large_tables.seven_rows, None)),
        "large_forest_batches",
        "A forest gives a row the same answer in a batch of any size.",
    ),
    _forest(
        large.every_tree_votes,
        Ladder("trees", _ODD, large_ensembles.twin_features),
        "many_trees",
        "Every tree votes, and each has draws of its own.",
    ),
    _forest(
        large.equal_trees_agree,
        Ladder("trees", [3, 65, 128, 256, 257], large_ensembles.two_classes),
        "many_votes",
        "A class that every tree votes for wins, however many trees there are.",
    ),
    _forest(
        large.draws_the_last_row,
        Ladder("rows", [17, 257, 4097, 65537], large_ensembles.last_row_alone),
        "large_bags",
        "The last row is drawn as often as any, however many come before it.",
    ),
    _forest(
        large.draws_the_last_feature,
        Ladder("features", _UP_TO_257[2::3], large_ensembles.last_feature_best),
        "many_drawn_features",
        "The last feature can be drawn, however many come before it.",
    ),
    _forest(
        large.passes_an_audit,
        Ladder("rows", _SOME_ROWS, _as_forest(large_tables.mixed_columns, 2)),
        "large_forests",
        "A forest on a noisy table with weights, missing values and categories is right.",
    ),
    _boosting(
        large.every_round_adds,
        Ladder("trees", _ODD[:-1], large_ensembles.two_rows),
        "many_rounds",
        "Every round of boosting adds to the answer.",
    ),
    _boosting(
        large.passes_an_audit,
        Ladder("rows", _SOME_ROWS, _as_boosting(large_tables.mixed_columns, **_TWO_ROUNDS)),
        "large_boosting",
        "Boosting on a noisy table with weights, missing values and categories is right.",
    ),
    _newton(
        large.gives_the_only_right_answers,
        Ladder(
            "rows",
            [*_SOME_ROWS, 65537],
            _as_boosting(large_tables.signed_rows, **_NO_PENALTY | _STUMP),
        ),
        "many_newton_rows",
        "Every row counts in a round of second-order boosting.",
    ),
    _newton(
        large.passes_an_audit,
        Ladder(
            "rows",
            _SOME_ROWS,
            _as_boosting(large_tables.mixed_columns, **_NO_PENALTY | _TWO_ROUNDS),
        ),
        "large_newton_boosting",
        "Second-order boosting on such a noisy table is right.",
    ),
]


def _race(
    name: str, what: str, build: Build, rungs: Sequence[int] = _RACED_ROWS, dimension: str = "rows"
) -> Law:
    says = f"Each node takes the best of many close splits, on a noisy table {what}."
    return _tree(large.wins_close_races, Ladder(dimension, rungs, build), f"races_{name}", says)


def _ensemble_race(kind: ModelKind, name: str, what: str, build: Build) -> Law:
    says = f"Each node takes the best of many close splits, in {what}."
    return _law(
        kind, large.passes_an_audit, Ladder("rows", _SOME_ROWS, build), f"races_{name}", says
    )


_TWO_NEWTON_ROUNDS = _NO_PENALTY | _TWO_ROUNDS

_RACES = [
    _race("by_squared_error", "of numbers", race()),
    _race("of_two_classes", "of two classes", race(2)),
    _race("by_gini", "of ten classes", race(10, "gini")),
    _race("by_entropy", "of ten classes", race(10, "entropy"), _SOME_ROWS),
    _race("by_absolute_error", "of numbers", race(0, "absolute_error"), _SOME_ROWS[:-1]),
    _race("by_poisson_deviance", "of numbers", race(0, "poisson"), _SOME_ROWS[:-1]),
    _race("with_weights", "with weights", races.for_any_task("weights"), _SOME_ROWS),
    _race("with_missing_values", "with gaps", races.for_any_task("missing_values"), _SOME_ROWS),
    _race("among_classes", "of many classes", races.among_classes, _ODD[:-1], "classes"),
    _race("among_features", "of many features", races.among_features, _ODD[2:-1], "features"),
    _race(
        "among_categories", "of many categories", races.among_categories, _ODD[1:-1], "categories"
    ),
    _ensemble_race("forest", "in_regression_forests", "a regression forest", _as_forest(race(), 2)),
    _ensemble_race(
        "forest", "in_forests_of_classes", "a forest of ten classes", _as_forest(race(10), 2)
    ),
    _ensemble_race(
        "boosting", "in_boosting", "gradient boosting", _as_boosting(race(), **_TWO_ROUNDS)
    ),
    _ensemble_race(
        "newton_boosting",
        "in_newton_boosting",
        "second-order boosting",
        _as_boosting(race(), **_TWO_NEWTON_ROUNDS),
    ),
    _ensemble_race(
        "newton_boosting",
        "under_log_loss",
        "boosting of two classes",
        _as_boosting(race(2), **_TWO_NEWTON_ROUNDS | {"loss": "log_loss"}),
    ),
]

# The plainest laws come first, since a failure is reported under the first law that shows it.
FAMILIES = {
    "trees": _TREES,
    "settings": _LIMITS + _OPTIONS,
    "forests": _FORESTS,
    "boosting": _BOOSTING + _NEWTON_BOOSTING,
    EXTREMES: _EXTREMES,
    "identical": _IDENTICAL,
    "sizes": _LADDER,
    "close races": _RACES,
}
LAWS = {law.name: evolve(law, family=name) for name, laws in FAMILIES.items() for law in laws}

_OF_IDENTICAL_TREES = """
    leaves_partition_the_rows leaves_are_rounded_once thresholds_lie_between_neighbours
    the_unseen_follows_the_weight monotone_transforms_keep_the_partition
    monotone_transforms_keep_every_answer row_order_is_ignored inputs_are_left_alone
    models_are_values limits_are_respected growth_stops_only_by_rule no_legal_split_is_better
    xor_corners_need_two_levels consistent_data_is_fitted_perfectly zero_weights_are_absent_rows
    whole_weights_are_repeated_rows
"""

# Each of these follows from being identical, so its name stands for the law that implies it.
COROLLARIES = dict.fromkeys(_OF_IDENTICAL_TREES.split(), "the_tree_is_the_specifications") | {
    "a_forest_starts_with_every_smaller_one": "the_forest_is_the_specifications"
}
