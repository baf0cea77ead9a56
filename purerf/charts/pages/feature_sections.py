"""The report's sections on features: which of them matter, and what they do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import isfinite

import purerf as rf
from purerf import charts
from purerf.analysis.spread import Spread
from purerf.charts.pages import html
from purerf.charts.pages.html import NARROW, Html, beside, figure, text
from purerf.charts.pages.study import Study
from purerf.charts.pages.table_section import first_few
from purerf.charts.style import feature_named, metric_name, rounded
from purerf.show.words import printable
from purerf.spec.data import usable_rows
from purerf.spec.keys import child
from purerf.spec.tree import leaves

# SHAP values take time in proportion to rows times leaves, so a large forest explains fewer rows.
FEWEST_EXPLAINED_ROWS, MOST_EXPLAINED_ROWS, MOST_LEAF_VISITS = 40, 100, 2_000_000
MOST_EXPLAINED_CLASSES = 4

# A chart of partial dependence has a row for each category, so a column of IDs gets none.
MOST_DEPENDENCE_CHARTS, MOST_DRAWN_CATEGORIES = 3, 20


def which_features(study: Study) -> Iterator[Html]:
    """Impurity importance and permutation importance, and why they may disagree."""
    groups = {name: members for name, members in study.groups.items() if len(members) > 1}
    shuffle = partial(
        rf.permutation_importance,
        study.forest,
        study.data,
        child(study.key, 6),
        out_of_bag=True,
        executor=study.executor,
    )
    impurity, alone = study.impurity_importance, shuffle()
    yield text("h2", "Which features matter")
    yield text(
        "p",
        "On the left is how much the forest's splits on each feature reduced the impurity of the"
        " training rows. That favours features with many values. On the right is how much worse"
        f" its {metric_name(study.metric)} gets when the feature is shuffled, on rows that the"
        " trees left out. A black line is one standard deviation over five shuffles.",
    )
    for name, together in shuffle(groups=groups).items():
        yield from _disagreement(groups[name], impurity, alone, together)
    draw = partial(charts.importance, impurity, alone, groups)
    yield html.figure_at_two_widths(draw, "Impurity importance and permutation importance")
    if figures := list(_closer_look(study)):
        yield text(
            "p",
            "The gain curve shows how much a tree's first split would reduce the impurity, at each"
            " threshold of the leading numeric feature.",
        )
        yield beside(*figures)


def _disagreement(
    members: Sequence[str],
    impurity: Mapping[str, float],
    alone: Mapping[str, Spread],
    together: Spread,
) -> Iterator[Html]:
    used = sum(impurity[name] for name in members)
    most_alone = max(alone[name].mean for name in members)
    if used >= 0.1 and together.mean > 2 * max(most_alone, together.deviation):
        listed = first_few(sorted(members, key=lambda name: -impurity[name]), 3)
        yield text(
            "p",
            f"The two measures disagree about {listed}, because these are correlated. They account"
            f" for {used:.0%} of the decrease in impurity, yet shuffling any one costs at most"
            f" {rounded(most_alone, 3)}, since the others stand in for it. Shuffled together"
            f" they cost {rounded(together.mean, 3)}. The group matters, although no one member"
            " is needed.",
        )


def _leading(study: Study, names: Sequence[str]) -> list[str]:
    """Those of these features that the forest uses, the most used first.

    Correlated features would give alike charts, so each group's first comes before any second.
    """
    impurity = study.impurity_importance
    used = sorted((name for name in names if impurity[name]), key=lambda name: -impurity[name])
    group_of = {name: group for group, members in study.groups.items() for name in members}
    firsts = {group_of.get(name, name): name for name in reversed(used)}.values()
    return sorted(used, key=lambda name: name not in firsts)


def _closer_look(study: Study) -> Iterator[Html]:
    """The gain curve of the leading numeric feature, and a forest on the leading two."""
    data = study.data
    numeric = [feature.name for feature in data.schema.features if feature.kind == "numeric"]
    pair = _leading(study, numeric)[:2]
    if pair and (points := rf.threshold_gains(data, pair[0])):
        chart = charts.gains(points, feature_named(data.schema, pair[0]), width=NARROW)
        yield figure(chart, f"The gain of each threshold of {pair[0]}")
    if len(pair) == 2:
        plane = rf.select_features(data, pair)
        if any(None not in row and all(map(isfinite, row)) for row in plane.rows):
            forest = rf.fit_forest(plane, child(study.key, 7), n_estimators=30, min_samples_leaf=3)
            title, found = "A forest on just two features", rf.decision_regions(forest, plane, 0, 1)
            yield figure(charts.regions(found, title, width=NARROW), title)


def what_features_do(study: Study) -> Iterator[Html]:
    """The forest's SHAP values and its partial dependence."""
    yield text("h2", "What the features do")
    yield text(
        "p",
        "A SHAP value is how far one feature moves the forest's output for one row, away from its"
        " mean output. Orange dots to the right mean that high values of the feature raise it."
        " This describes the model, and does not show that the feature causes the target.",
    )
    yield _shap_summaries(study)
    features = study.data.schema.features
    drawable = [one.name for one in features if len(one.categories) <= MOST_DRAWN_CATEGORIES]
    if names := _leading(study, drawable)[:MOST_DEPENDENCE_CHARTS]:
        yield text(
            "p",
            "Partial dependence is the forest's mean output over the rows"
            " when one feature is set to each value in turn. If the feature is correlated with"
            " others, some of those altered rows are unlike any real one.",
        )
        yield beside(*(_dependence(study, name) for name in names))


def _shap_summaries(study: Study) -> Html:
    """One summary, or with three or more classes a menu of the commonest."""
    sample, leaf_count = study.data, sum(len(leaves(tree)) for tree in study.forest.trees)
    size = min(max(MOST_LEAF_VISITS // leaf_count, FEWEST_EXPLAINED_ROWS), MOST_EXPLAINED_ROWS)
    if len(usable_rows(sample)) > size:
        sample = rf.train_test_split(sample, child(study.key, 8), size)[1]
    draw = partial(charts.shap_summary, rf.shap_values(study.forest, sample), most=10)
    if len(sample.schema.labels) <= 2:
        return html.figure_at_two_widths(draw, "SHAP values")
    commonest = Counter(map(str, study.data.targets)).most_common(MOST_EXPLAINED_CLASSES)
    frames = [
        html.frame(
            [number],
            html.figure_at_two_widths(partial(draw, output=label), "SHAP values"),
            start=[0],
        )
        for number, (label, _) in enumerate(commonest)
    ]
    return html.stage(html.menu("Class", [printable(label) for label, _ in commonest]), *frames)


def _dependence(study: Study, name: str) -> Html:
    found = rf.partial_dependence(study.forest, study.data, name)
    return figure(charts.partial_dependence(found, width=NARROW), f"Partial dependence on {name}")
