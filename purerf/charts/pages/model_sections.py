"""The report's sections on models: which is best, how many trees it needs, and one to read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import isnan, isqrt

from attrs import evolve

import purerf as rf
from purerf import charts
from purerf.analysis.spread import Spread, spread_of
from purerf.analysis.validation import SweepPoint
from purerf.analysis.variance import TreeCorrelation
from purerf.charts.pages import html
from purerf.charts.pages.html import NARROW, Html, beside, figure, text
from purerf.charts.pages.study import (
    FOLDS,
    LEARNING_RATE,
    MOST_BOOSTED_CLASSES,
    ROUNDS,
    TREES,
    Study,
)
from purerf.charts.style import rounded
from purerf.show.text import rule_lines
from purerf.show.words import picture_wording
from purerf.spec.data import Dataset
from purerf.spec.keys import child

MEANINGS = {
    "accuracy": "Accuracy is the fraction of rows that get their own label, so higher is better.",
    "root mean squared error": "Root mean squared error is the square root of the mean of"
    " (prediction - target)². It is in the target's units, and lower is better.",
}
DESCRIPTIONS = {
    "tree": "one tree, grown as deep as it can be",
    "bagging": f"the mean of {TREES} such trees, each grown on a random resampling of the rows",
    "forest": "bagging in which each node searches only a random few of the features",
    "boosting": f"{ROUNDS} rounds of small trees, each fitted to the errors of those before it,"
    f" at a learning rate of {LEARNING_RATE}",
    "constant": "the commonest class or the mean target, whatever the row",
}

# More trees may help if the second half added this much accuracy, or cut this part of the error.
LEAST_USEFUL_GAIN = 0.01

# Trees are compared across so many training sets, which takes a table of at least so many rows.
PARTS, FEWEST_ROWS_TO_DIVIDE = 6, 100
DEPTHS, FIRST_DRAWN, DEEPEST_DRAWN = (1, 2, 3, 4, 6, 8, 12, None), 2, 4


def how_models_compare(study: Study) -> Iterator[Html]:
    """Cross-validation of each kind of model."""
    found, metric = study.validation, study.metric
    best_score = rounded(found.scores[found.best].mean, 4)
    others = [name for name in found.scores if name != found.best]
    close = [name for name in others if not study.is_worse(name)]
    yield text("h2", "How the models compare")
    yield text(
        "p",
        f"The best model is {found.best}, whose {metric} is {best_score}."
        + (f" These rows cannot tell it apart from {_listed(close)}." if close else "")
        + f" {MEANINGS[metric]}",
    )
    yield from warning(study)
    rows = [
        [
            name,
            rounded(spread.mean, 4),
            rounded(spread.deviation, 2),
            _against_the_best(study, name),
        ]
        for name, spread in found.scores.items()
    ]
    yield html.table(["Model", metric.capitalize(), "Spread", f"Against {found.best}"], rows)
    yield text(
        "p",
        f"The rows were divided into {FOLDS} folds. Each model was scored on each fold after"
        f" training on the others. Its spread is the standard deviation of those {FOLDS} scores."
        ' A difference comes with its standard error, and "worse" means by more than two of them.',
    )
    yield html.bullets(*(f"{name.capitalize()} is {DESCRIPTIONS[name]}." for name in found.scores))
    if "boosting" not in found.scores:
        yield text(
            "p",
            f"Boosting is left out, as there are more than {MOST_BOOSTED_CLASSES} classes and it"
            " grows a tree for each class in each round.",
        )


def warning(study: Study) -> Iterator[Html]:
    """A warning, if the models may have learned nothing."""
    if not study.is_worse("constant"):
        yield text(
            "p",
            f"Warning: the best {study.metric} is not clearly better than a constant's. The"
            " patterns in the charts below may be only noise.",
            class_="warning",
        )


def _against_the_best(study: Study, name: str) -> str:
    if name == study.validation.best:
        return "the best"
    gap = study.gap(name)
    verdict = "worse" if study.is_worse(name) else "too close to call"
    if gap.mean == 0:
        verdict = "tied"
    return f"{rounded(gap.mean, 2, '+')} ± {rounded(gap.standard_error, 2)}, {verdict}"


def _listed(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def enough_trees(study: Study) -> Iterator[Html]:
    """The score against the number of trees, and the correlation that limits it."""
    names = [name for name in ("forest", "bagging", "boosting") if name in study.fold_scores]
    curves = {name: study.score_by_trees(name) for name in names}
    yield text("h2", "Are there enough trees?")
    yield text("p", f"This is the {study.metric} on the same folds, as trees or rounds are added.")
    yield html.bullets(*(_progress(study, name, curve) for name, curve in curves.items()))
    chart = charts.curves(curves, study.metric, width=NARROW)
    by_trees = figure(chart, "Score against the number of trees")
    if len(study.data.schema.features) < 2 or len(study.data.rows) < FEWEST_ROWS_TO_DIVIDE:
        yield beside(by_trees)
        yield text(
            "p",
            "The chart of how alike the trees are is left out, as it needs two features and"
            f" {FEWEST_ROWS_TO_DIVIDE} rows.",
        )
    else:
        found, part_size = _correlations(study)
        yield text("p", _about_correlation(found))
        yield beside(by_trees, _correlation_figure(study, found, part_size))


def _progress(study: Study, name: str, curve: Sequence[float]) -> str:
    half, whole = curve[len(curve) // 2 - 1], curve[-1]
    gained = (half - whole) / (half or 1) if study.is_regression else whole - half
    verdict = "may still help" if gained > LEAST_USEFUL_GAIN else "are unlikely to help much"
    unit = "rounds" if name == "boosting" else "trees"
    return (
        f"{name.capitalize()}: {rounded(half, 4)} with {len(curve) // 2} {unit} and"
        f" {rounded(whole, 4)} with {len(curve)}. More {unit} {verdict}."
    )


def _correlations(study: Study) -> tuple[dict[int, TreeCorrelation], int]:
    """The result for some values of `max_features`, and the size of each training set."""
    data, key = study.data, study.key
    feature_count = len(data.schema.features)
    train, test = rf.train_test_split(data, child(key, 3), min(150, len(data.rows) // 4))
    sets = rf.disjoint_parts(train, child(key, 4), PARTS)
    fit = partial(rf.fit_forest, n_estimators=10)
    found = {
        count: rf.tree_correlation(partial(fit, max_features=count), sets, test, child(key, 5))
        for count in sorted({1, isqrt(feature_count), max(1, feature_count // 3), feature_count})
    }
    return found, len(sets[0].rows)


def _about_correlation(found: Mapping[int, TreeCorrelation]) -> str:
    words = (
        "A forest's mean removes only the part of the variance that its trees do not have in"
        " common. Searching fewer features at each node (max_features) aims to make them less"
        " alike."
    )
    few, every = found[1].correlation, found[max(found)].correlation
    if isnan(few) or isnan(every):
        return f"{words} Trees that never vary have no correlation to draw."
    return (
        f"{words} Here the correlation of two trees is {rounded(few, 2)} if they search one"
        f" feature, and {rounded(every, 2)} if they search all {max(found):,}."
    )


def _correlation_figure(study: Study, found: Mapping[int, TreeCorrelation], size: int) -> Html:
    note = (
        f"This takes {PARTS} separate training sets of only {size} rows, so do not compare these"
        " scores with those in the table."
    )
    drawn = {n: evolve(one, strength=study.reported(one.strength)) for n, one in found.items()}
    chart = charts.correlation(drawn, study.metric, note=note, width=NARROW)
    return figure(chart, f"The correlation and the score of trees against max_features. {note}")


def one_tree(study: Study) -> Iterator[Html]:
    """How large one tree should be, and the top of one."""
    data, key, depths = study.data, study.fold_key, _scores_by_depth(study)
    best = (min if study.is_regression else max)(depths, key=lambda point: point.test.mean)
    yield text("h2", "A small tree to read")
    yield text(
        "p",
        "A deeper tree fits its training rows at least as well, but may do worse on new rows. No"
        f" depth in the chart does better on test rows than a max_depth of {best.value}, whose"
        f" {study.metric} is {rounded(best.test.mean, 4)}. None means no limit. Pruning instead"
        " charges a cost for each leaf, and keeps only the leaves that are worth it."
        + (" That cost is in the target's units squared." if study.is_regression else ""),
    )
    by_depth = charts.sweep(depths, "max_depth", study.metric, width=NARROW)
    choice = rf.choose_ccp_alpha(data, key, n_splits=FOLDS)
    path = charts.pruning(rf.pruning_path(data), choice, width=NARROW)
    yield beside(figure(by_depth, "Score against depth"), figure(path, "The pruning path"))
    yield text(
        "p",
        "This tree is grown on every row, down to the depth that you choose, and is not pruned."
        " Its numbers are rounded for reading.",
    )
    frames = [
        html.frame([depth], _rules(study.whole, depth), start=[FIRST_DRAWN])
        for depth in range(1, DEEPEST_DRAWN + 1)
    ]
    yield html.stage(html.slider("Depth", 1, DEEPEST_DRAWN, FIRST_DRAWN), *frames)


def _scores_by_depth(study: Study) -> list[SweepPoint]:
    def reported(spread: Spread) -> Spread:
        return spread_of(map(study.reported, spread.values))

    data, key = study.data, study.fold_key
    points = rf.sweep(
        rf.fit_tree, "max_depth", DEPTHS, data, key, n_splits=FOLDS, executor=study.executor
    )
    return [evolve(one, train=reported(one.train), test=reported(one.test)) for one in points]


def _rules(data: Dataset, depth: int) -> Html:
    """A tree as nested lists, which wrap to any screen and which a screen reader can follow."""
    tree = rf.fit_tree(data, max_depth=depth)
    wording = picture_wording(tree.root, mention_missing=any(None in row for row in data.rows))
    root, *others = rule_lines(tree, wording=evolve(wording, name_target=True))
    return html.outline([(line.level, line.text) for line in others or [root]])
