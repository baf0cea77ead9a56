"""The report's sections on models: which is best, how many trees it needs, and one to read."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import isqrt

import purerf as rf
from purerf import charts
from purerf.analysis.scores import LOSSES
from purerf.analysis.validation import Validation
from purerf.charts.pages import html
from purerf.charts.pages.html import NARROW, Html, beside, figure, text
from purerf.charts.pages.study import FOLDS, TREES, Study
from purerf.charts.style import metric_name, rounded
from purerf.show.text import rule_lines
from purerf.show.words import picture_wording
from purerf.spec.data import Dataset
from purerf.spec.keys import child

MEANINGS = {
    "accuracy": "Accuracy is the fraction of rows that get their own label, so higher is better.",
    "mean_squared_error": "Mean squared error is the mean of (prediction - target)², in the"
    " target's units squared, so lower is better.",
}
DESCRIPTIONS = {
    "tree": "one tree, grown as deep as it can be",
    "bagging": f"the mean of {TREES} such trees, each grown on a random resampling of the rows",
    "forest": "bagging in which each node searches only a random few of the features",
    "boosting": f"{TREES} rounds of small trees, each fitted to the errors of those before it",
    "constant": "the commonest class or the mean target, whatever the row. A model that does not"
    " beat it has learned nothing",
}

# Trees are compared across so many training sets, which takes a table of at least so many rows.
PARTS, FEWEST_ROWS_TO_DIVIDE = 6, 100
DEPTHS, FIRST_DRAWN, DEEPEST_DRAWN = (1, 2, 3, 4, 6, 8, 12, None), 2, 4


def how_models_compare(study: Study) -> Iterator[Html]:
    """Cross-validation of each kind of model."""
    found, metric = study.validation, metric_name(study.metric)
    best_score = rounded(found.scores[found.best].mean, 4)
    others = [name for name in found.scores if name != found.best]
    close = [name for name in others if not _is_worse(found, name)]
    yield text("h2", "How the models compare")
    yield text(
        "p",
        f"The best model is {found.best}, whose {metric} is {best_score}."
        + (f" These rows cannot tell it apart from {_listed(close)}." if close else "")
        + f" {MEANINGS[study.metric]}",
    )
    rows = [
        [
            name,
            rounded(spread.mean, 4),
            rounded(spread.deviation, 2),
            _against_the_best(found, name),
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
        yield text("p", "Boosting is left out, as it grows a tree for each class in each round.")


def _is_worse(found: Validation, name: str) -> bool:
    gap = found.difference(name, found.best)
    return abs(gap.mean) > 2 * gap.standard_error


def _against_the_best(found: Validation, name: str) -> str:
    if name == found.best:
        return "the best"
    gap = found.difference(name, found.best)
    verdict = "worse" if _is_worse(found, name) else "too close to call"
    return f"{rounded(gap.mean, 2, '+')} ± {rounded(gap.standard_error, 2)}, {verdict}"


def _listed(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def enough_trees(study: Study) -> Iterator[Html]:
    """The score against the number of trees, and the correlation that limits it."""
    curves = {name: study.score_by_trees(name) for name in ("forest", "bagging")}
    half, whole = curves["forest"][TREES // 2 - 1], curves["forest"][-1]
    gained = (half - whole) / (half or 1) if study.metric in LOSSES else whole - half
    verdict = "may still help" if gained > 0.01 else "are unlikely to help much"
    yield text("h2", "Are there enough trees?")
    yield text(
        "p",
        f"On the same folds, the forest's {metric_name(study.metric)} is {rounded(half, 4)} with"
        f" {TREES // 2} trees and {rounded(whole, 4)} with {TREES}. More trees {verdict}."
        " Averaging removes only the part of the variance that the trees do not have in common."
        " Searching fewer features at each node (max_features) makes the trees less alike, and"
        " usually makes each of them worse.",
    )
    chart = charts.curves(curves, study.metric, width=NARROW)
    yield beside(figure(chart, "Score against the number of trees"), *_correlation(study))


def _correlation(study: Study) -> Iterator[Html]:
    data, key = study.data, study.key
    feature_count = len(data.schema.features)
    if feature_count < 2 or len(data.rows) < FEWEST_ROWS_TO_DIVIDE:
        return
    train, test = rf.train_test_split(data, child(key, 3), min(150, len(data.rows) // 4))
    sets = rf.disjoint_parts(train, child(key, 4), PARTS)
    fit = partial(rf.fit_forest, n_estimators=20)
    found = {
        count: rf.tree_correlation(partial(fit, max_features=count), sets, test, child(key, 5))
        for count in sorted({1, isqrt(feature_count), max(1, feature_count // 3), feature_count})
    }
    note = (
        f"This takes {PARTS} separate training sets, so each tree saw only {len(sets[0].rows)}"
        " rows. Expect it to score worse than the tree in the table."
    )
    chart = charts.correlation(found, study.metric, note=note, width=NARROW)
    yield figure(chart, f"The correlation and the score of trees against max_features. {note}")


def one_tree(study: Study) -> Iterator[Html]:
    """How large one tree should be, and the top of one."""
    data, key, whole = study.data, study.fold_key, study.whole
    yield text("h2", "A small tree to read")
    yield text(
        "p",
        "A deeper tree fits its training rows at least as well, but past some depth it does no"
        " better on new rows. A max_depth of None is no limit. Pruning instead charges a cost for"
        " each leaf, and keeps only the leaves that are worth it.",
    )
    depths = rf.sweep(
        rf.fit_tree, "max_depth", DEPTHS, data, key, n_splits=FOLDS, executor=study.executor
    )
    by_depth = charts.sweep(depths, "max_depth", study.metric, width=NARROW)
    choice = rf.choose_ccp_alpha(data, key, n_splits=FOLDS)
    path = charts.pruning(rf.pruning_path(data), choice, width=NARROW)
    yield beside(figure(by_depth, "Score against depth"), figure(path, "The pruning path"))
    yield text("p", "This tree is grown on every row. Its numbers are rounded for reading.")
    frames = [
        html.frame([depth], _rules(whole, depth), start=[FIRST_DRAWN])
        for depth in range(1, DEEPEST_DRAWN + 1)
    ]
    yield html.stage(html.slider("Depth", 1, DEEPEST_DRAWN, FIRST_DRAWN), *frames)


def _rules(data: Dataset, depth: int) -> Html:
    """A tree as nested lists, which wrap to any screen and which a screen reader can follow."""
    tree = rf.fit_tree(data, max_depth=depth)
    wording = picture_wording(tree.root, mention_missing=any(None in row for row in data.rows))
    root, *others = rule_lines(tree, wording=wording)
    return html.outline([(line.level, line.text) for line in others or [root]])
