"""The report: one page about what trees make of a table."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from math import isfinite, isqrt
from typing import TYPE_CHECKING

from attrs import frozen

import purerf as rf
from purerf.analysis.scores import LOSSES, Metric, metric_for
from purerf.analysis.spread import Spread
from purerf.analysis.summaries import comparison_rows, table_rows
from purerf.analysis.validation import Fit
from purerf.api.workers import Progress
from purerf.charts import drawing, page, plots
from purerf.charts.page import Html, beside, figure, text
from purerf.charts.style import in_words
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import Key, child

if TYPE_CHECKING:
    from concurrent.futures import Executor

TREES = 100
MOST_BOOSTED_LABELS = 10

# The costly sections use about so many cells of the table, within these numbers of rows.
MOST_CELLS, FEWEST_ROWS, MOST_ROWS = 25_000, 300, 1500


@frozen
class Study:
    """A table, and what several sections share."""

    whole: Dataset
    key: Key
    executor: "Executor | None"

    @cached_property
    def data(self) -> Dataset:
        """The table, or a stratified sample of a large one."""
        schema = self.whole.schema
        scores = len(schema.labels) if 2 < len(schema.labels) <= MOST_BOOSTED_LABELS else 1
        size = min(max(MOST_CELLS // (len(schema.features) * scores), FEWEST_ROWS), MOST_ROWS)
        if len(usable_rows(self.whole)) <= size:
            return self.whole
        return rf.train_test_split(self.whole, child(self.key, 0), size)[1]

    @cached_property
    def forest(self) -> rf.Forest:
        return rf.fit_forest(
            self.data, child(self.key, 1), n_estimators=TREES, executor=self.executor
        )

    @cached_property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        return rf.correlated_groups(self.data)

    @property
    def metric(self) -> Metric:
        return metric_for(self.whole, None)


def _what_was_read(study: Study) -> Iterator[Html]:
    yield text("h2", "What was read")
    yield page.table([], table_rows(study.whole))
    yield from (text("p", note) for note in study.whole.notes)
    if study.data is not study.whole:
        yield text(
            "p",
            "To be quick, everything below but the last tree uses a random sample of"
            f" {len(study.data.rows):,} rows. Models on all the rows will usually score better.",
        )


def _how_models_compare(study: Study) -> Iterator[Html]:
    fits: dict[str, Fit] = {
        "tree": rf.fit_tree,
        "bagging": partial(rf.fit_forest, max_features=None),
        "forest": rf.fit_forest,
    }
    boosted = len(study.data.schema.labels) <= MOST_BOOSTED_LABELS
    fits |= {"boosting": rf.fit_gradient_boosting} if boosted else {}
    fits["constant"] = partial(rf.fit_tree, max_depth=0)
    header, *rows = comparison_rows(
        rf.cross_validate(fits, study.data, child(study.key, 2), executor=study.executor)
    )
    yield text("h2", "How the models compare")
    yield text(
        "p",
        "Each model was fitted five times, and scored on the fifth of the rows that it had not"
        " seen."
        ' A difference comes with its standard error, and "worse" means by more than two of those.'
        + (
            ""
            if boosted
            else " Boosting is left out: it grows a tree for each label in each round."
        ),
    )
    yield page.table(header, rows)


def _enough_trees(study: Study) -> Iterator[Html]:
    bagging = rf.fit_forest(
        study.data,
        child(study.key, 1),
        n_estimators=TREES,
        max_features=None,
        executor=study.executor,
    )
    curves = {
        name: rf.score_by_trees(model, study.data, out_of_bag=True)
        for name, model in [("forest", study.forest), ("bagging", bagging)]
    }
    half, whole = curves["forest"][TREES // 2 - 1], curves["forest"][-1]
    gained = (half - whole) / (half or 1) if study.metric in LOSSES else whole - half
    verdict = (
        "More trees may still help." if gained > 0.01 else "More trees are unlikely to help much."
    )
    yield text("h2", "Are there enough trees?")
    yield text(
        "p",
        f"On rows that its trees left out, the forest's {in_words(study.metric)} is {half:.4g} with"
        f" {TREES // 2} trees and {whole:.4g} with {TREES}. {verdict} Averaging removes only the"
        " part of the variance that trees do not share. Fewer features at each node make them"
        " less alike, and usually each of them worse.",
    )
    yield beside(figure(plots.curves(curves, study.metric)), *_likeness(study))


def _likeness(study: Study) -> Iterator[Html]:
    width = len(study.data.schema.features)
    if width > 1 and len(study.data.rows) >= 100:
        train, test = rf.train_test_split(
            study.data, child(study.key, 3), min(150, len(study.data.rows) // 4)
        )
        sets = rf.disjoint_parts(train, child(study.key, 4), 6)
        found = {
            count: rf.tree_correlation(
                partial(rf.fit_forest, n_estimators=20, max_features=count),
                sets,
                test,
                child(study.key, 5),
            )
            for count in sorted({1, isqrt(width), max(1, width // 3), width})
        }
        yield figure(plots.correlation(found, study.metric))


def _which_features(study: Study) -> Iterator[Html]:
    groups = {name: members for name, members in study.groups.items() if members[1:]}
    shuffle = partial(
        rf.permutation_importance,
        study.forest,
        study.data,
        child(study.key, 6),
        out_of_bag=True,
        executor=study.executor,
    )
    impurity, alone = rf.impurity_importance(study.forest), shuffle()
    yield text("h2", "Which features matter")
    yield text(
        "p",
        "On the left is how much the forest used each feature. That favours features with many"
        f" values. On the right is how much worse its {in_words(study.metric)} gets when the"
        " feature is shuffled, on rows that the trees left out, with the deviation over five"
        " shuffles.",
    )
    for name, together in shuffle(groups=groups).items():
        yield from _disagreement(groups[name], impurity, alone, together)
    yield figure(plots.importance(impurity, alone, groups))
    yield beside(*_closer_look(study, impurity))


def _disagreement(
    members: tuple[str, ...],
    impurity: Mapping[str, float],
    alone: Mapping[str, Spread],
    together: Spread,
) -> Iterator[Html]:
    used, most_alone = (
        sum(impurity[name] for name in members),
        max(alone[name].mean for name in members),
    )
    if used >= 0.1 and together.mean > 2 * max(most_alone, together.deviation):
        named = sorted(members, key=lambda name: -impurity[name])
        listed = ", ".join(named[:3]) + (f" and {len(named) - 3} more" if named[3:] else "")
        yield text(
            "p",
            f"The two measures disagree about {listed}, because these are correlated. They account"
            f" for {used:.0%} of the decrease in impurity, yet shuffling any one costs at most"
            f" {most_alone:.3g}, since the others stand in for it. Shuffled together they cost"
            f" {together.mean:.3g}. The group matters, and no one of them is needed.",
        )


def _closer_look(study: Study, impurity: Mapping[str, float]) -> Iterator[Html]:
    """At the two most used numeric features that are not in one group, if there are such."""
    data, groups = study.data, study.groups.values()
    numeric = {
        one.name for one in data.schema.features if one.kind == "numeric" and impurity[one.name]
    }
    leaders = [
        max(set(members) & numeric, key=lambda name: (impurity[name], name))
        for members in groups
        if set(members) & numeric
    ]
    pair = sorted(leaders if leaders[1:] else sorted(numeric), key=lambda name: -impurity[name])[:2]
    if pair and (points := rf.threshold_gains(data, pair[0])):
        yield figure(plots.gains(points, pair[0]))
    if len(pair) == 2:
        narrow = rf.select_features(data, pair)
        if any(None not in row and all(map(isfinite, row)) for row in narrow.rows):
            forest = rf.fit_forest(narrow, child(study.key, 7), n_estimators=30, min_samples_leaf=3)
            yield figure(
                plots.regions(
                    rf.decision_regions(forest, narrow, 0, 1), "A forest on just two features"
                )
            )


def _one_tree(study: Study) -> Iterator[Html]:
    data, key = study.data, child(study.key, 8)
    depths = rf.sweep(
        rf.fit_tree, "max_depth", [1, 2, 3, 4, 6, 8, 12, 16], data, key, executor=study.executor
    )
    yield text("h2", "A small tree to read")
    yield text(
        "p",
        "A deeper tree always does better on its training rows, and past some depth no better on"
        " new ones. Pruning finds a size that is worth its leaves. The tree below is grown on"
        " every row.",
    )
    path = plots.pruning(rf.pruning_path(data), rf.choose_ccp_alpha(data, key))
    yield beside(figure(plots.sweep(depths, "max_depth", study.metric)), figure(path))
    trees = {depth: rf.fit_tree(study.whole, max_depth=depth) for depth in range(1, 5)}
    frames = (page.frame([depth], figure(drawing.tree(tree))) for depth, tree in trees.items())
    yield page.stage(page.slider("Depth", 1, 4, 2), *frames)


SECTIONS: list[Callable[[Study], Iterator[Html]]] = [
    _what_was_read,
    _how_models_compare,
    _enough_trees,
    _which_features,
    _one_tree,
]


def report(
    data: Dataset, key: Key, *, executor: "Executor | None" = None, progress: Progress | None = None
) -> str:
    """The page, as HTML. `progress` counts the `SECTIONS`."""
    study, parts = Study(data, key, executor), list[Html]()
    for section in SECTIONS:
        parts += section(study)
        if progress:
            progress(1)
    return page.page(f"Predicting {data.schema.target}", parts)
