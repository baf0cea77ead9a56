"""The report's sections on features: which of them matter, and what they do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import fsum, inf

from attrs import evolve

import purerf as rf
from purerf import charts
from purerf.analysis.dependence import PartialDependence
from purerf.analysis.shap import ShapValues
from purerf.analysis.spread import Spread
from purerf.charts.importances import MOST_FEATURES
from purerf.charts.pages import html
from purerf.charts.pages.html import NARROW, Html, beside, figure, text
from purerf.charts.pages.model_sections import warning
from purerf.charts.pages.study import Study
from purerf.charts.style import COLOURS, feature_named, rounded
from purerf.show.words import counted, printable
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import child
from purerf.spec.tree import leaves

# SHAP values take time in proportion to rows times leaves, so a large forest explains fewer rows.
FEWEST_EXPLAINED_ROWS, MOST_EXPLAINED_ROWS, MOST_LEAF_VISITS = 40, 100, 500_000
MOST_EXPLAINED_CLASSES, MOST_DEPENDENCE_CHARTS = 4, 3

# A group of correlated features gets a sentence only if it has this much impurity importance.
LEAST_GROUP_IMPORTANCE = 0.1


def which_features(study: Study) -> Iterator[Html]:
    """The two measures of importance, and the groups that shuffling understates."""
    groups = {name: members for name, members in study.groups.items() if len(members) > 1}
    impurity, alone = study.impurity_importance, study.shuffled()
    yield text("h2", "Which features matter")
    yield from warning(study)
    yield text("p", _about_the_model(study))
    yield text(
        "p",
        "On the left is how much the model's splits on each feature reduced the impurity in"
        " training. That favours features with many values. On the right is how much worse its"
        f" {study.metric} gets when the feature is shuffled. A black line is the mean of five"
        " shuffles ± one standard deviation.",
    )
    for name, together in study.shuffled(groups).items():
        yield from _understated(groups[name], impurity, alone, together)
    draw = partial(charts.importance, impurity, alone, groups)
    yield html.figure_at_two_widths(draw, "Impurity importance and permutation importance")
    yield from _closer_look(study)


def _about_the_model(study: Study) -> str:
    rank = "the best model"
    if study.explained != study.validation.best:
        rank += " after the constant"
    words = f"This section and the next explain {rank}: {study.explained}."
    if study.held_out is None:
        return f"{words} Each tree is tested on the rows that its resampling left out."
    train, test = (len(part.rows) for part in study.held_out)
    return f"{words} It is trained on {train:,} rows, and tested on the other {test:,}."


def _understated(
    members: Sequence[str],
    impurity: Mapping[str, float],
    alone: Mapping[str, Spread],
    together: Spread,
) -> Iterator[Html]:
    """A sentence on correlated features that clearly cost more together than their bars add to."""
    charted = _highest_first(impurity)[:MOST_FEATURES]
    shown = [printable(name) for name in charted if name in members]
    used, costs = fsum(impurity[name] for name in members), [alone[name].mean for name in members]
    separately = fsum(max(cost, 0) for cost in costs)
    is_understated = together.mean > 2 * max(separately, together.deviation)
    if shown and used >= LEAST_GROUP_IMPORTANCE and is_understated:
        listed = ", ".join(shown)
        if len(shown) < len(members):
            listed += f" and {len(members) - len(shown):,} more that the chart leaves out"
        yield text(
            "p",
            f"These features are correlated: {listed}. They account for {used:.0%} of the decrease"
            f" in impurity. Shuffling any one costs at most {rounded(max(*costs, 0), 3)}, but"
            f" shuffling them together costs {rounded(together.mean, 3)}, so the bars on the right"
            " understate the group.",
        )


def _highest_first(importance: Mapping[str, float]) -> list[str]:
    return sorted(importance, key=lambda name: -importance[name])


def _leading(study: Study, importance: Mapping[str, float]) -> list[str]:
    """The features that have any importance, the highest first.

    Correlated features would give alike charts, so each group's first comes before any second.
    """
    used = [name for name in _highest_first(importance) if importance[name]]
    group_of = {name: group for group, members in study.groups.items() for name in members}
    firsts = {group_of.get(name, name): name for name in reversed(used)}.values()
    return sorted(used, key=lambda name: name not in firsts)


def _closer_look(study: Study) -> Iterator[Html]:
    """The gain curve of the leading numeric feature, and a forest on the leading two."""
    data = study.data
    numeric = [feature.name for feature in data.schema.features if feature.kind == "numeric"]
    pair = _leading(study, {name: study.impurity_importance[name] for name in numeric})[:2]
    figures = []
    if pair and (points := rf.threshold_gains(data, pair[0])):
        yield text(
            "p",
            "The gain curve shows how much a tree's first split would reduce the impurity, at each"
            f" threshold of {printable(pair[0])}, the numeric feature with the highest impurity"
            " importance."
            + (" A gain is in the target's units squared." if study.is_regression else ""),
        )
        chart = charts.gains(points, feature_named(data.schema, pair[0]), width=NARROW)
        figures.append(figure(chart, f"The gain of each threshold of {pair[0]}"))
    if len(pair) == 2:
        plane = rf.select_features(data, pair)
        if drawn := sum({None, inf, -inf}.isdisjoint(row) for row in plane.rows):
            yield text("p", _about_the_map(plane, drawn))
            forest = rf.fit_forest(plane, child(study.key, 7), n_estimators=30, min_samples_leaf=3)
            title, found = "A forest on just two features", rf.decision_regions(forest, plane, 0, 1)
            figures.append(figure(charts.regions(found, title, width=NARROW), title))
    yield beside(*figures)


def _about_the_map(plane: Dataset, drawn: int) -> str:
    first, second = map(printable, plane.schema.names)
    words = f"The map shows what a separate, small forest predicts from only {first} and {second}."
    if drawn == len(plane.rows):
        return f"{words} A dot is a row."
    left_out = counted(len(plane.rows) - drawn, "row")
    return f"{words} A dot is a row. It leaves out {left_out} with a missing or infinite value."


def what_features_do(study: Study) -> Iterator[Html]:
    """The explained model's SHAP values and its partial dependence."""
    sample = _explained_rows(study)
    found = rf.shap_values(study.model, sample)
    yield text("h2", "What the features do")
    yield from warning(study)
    yield text("p", _about_shap_values(study, found))
    yield from _shap_summaries(study, found)
    magnitudes = {
        name: fsum(abs(amount) for by_output in column for amount in by_output)
        for name, column in zip(found.names, zip(*found.values))
    }
    yield from _dependence(study, sample, _leading(study, magnitudes)[:MOST_DEPENDENCE_CHARTS])


def _explained_rows(study: Study) -> Dataset:
    sample, leaf_count = study.data, sum(len(leaves(tree)) for tree in study.model.trees)
    size = min(max(MOST_LEAF_VISITS // leaf_count, FEWEST_EXPLAINED_ROWS), MOST_EXPLAINED_ROWS)
    if len(usable_rows(sample)) > size:
        sample = rf.train_test_split(sample, child(study.key, 8), size)[1]
    return sample


def _about_shap_values(study: Study, found: ShapValues) -> str:
    words = (
        f"A SHAP value is how far one feature moves the model's {found.quantity} for one row, away"
        " from the mean. A dot to the right of 0 raises it."
    )
    if found.quantity == "raw score":
        words += " A class's raw score is on the scale of log-odds, so higher is more probable."
    if len(found.rows) < len(study.data.rows):
        words += f" The dots are a random {len(found.rows)} of the {len(study.data.rows):,} rows."
    return f"{words} This describes the model, and does not show that a feature causes the target."


def _commonest_classes(study: Study, most: int) -> list[str]:
    counts = Counter(str(study.data.targets[row]) for row in usable_rows(study.data))
    return [label for label, _ in counts.most_common(most)]


def _shap_summaries(study: Study, found: ShapValues) -> Iterator[Html]:
    """One summary, or with three or more classes a menu of the commonest."""
    draw = partial(charts.shap_summary, found, most=10)
    if len(found.outputs) <= 2:
        yield html.figure_at_two_widths(draw, "SHAP values")
        return
    labels = _commonest_classes(study, MOST_EXPLAINED_CLASSES)
    if len(labels) < len(found.outputs):
        yield text(
            "p", f"The menu has the {len(labels)} commonest of {len(found.outputs):,} classes."
        )
    figures = [
        html.figure_at_two_widths(partial(draw, output=one), "SHAP values") for one in labels
    ]
    frames = [html.frame([number], drawn, start=[0]) for number, drawn in enumerate(figures)]
    yield html.stage(html.menu("Class", map(printable, labels)), *frames)


def _dependence(study: Study, rows: Dataset, names: Sequence[str]) -> Iterator[Html]:
    """The partial dependence on each of these features, all on one scale."""
    if not names:
        yield text("p", "Every SHAP value is 0, so partial dependence is left out.")
        return
    results = [rf.partial_dependence(study.model, rows, name) for name in names]
    yield text("p", _about_dependence(rows, results[0].quantity, len(names)))
    if (class_count := len(study.data.schema.labels)) > len(COLOURS):
        labels = _commonest_classes(study, len(COLOURS))
        results = [_of_classes(found, labels) for found in results]
        yield text("p", f"They show the {len(labels)} commonest of {class_count:,} classes.")
    # Of two classes, only the second is drawn.
    drawn = [mean if len(mean) > 2 else mean[-1:] for found in results for mean in found.means]
    limits = min(map(min, drawn)), max(map(max, drawn))
    draw = partial(charts.partial_dependence, limits=limits, width=NARROW)
    yield beside(
        *(figure(draw(one), f"Partial dependence on {name}") for name, one in zip(names, results))
    )


def _about_dependence(data: Dataset, quantity: str, count: int) -> str:
    words = (
        f"Partial dependence is the model's mean {quantity} over {len(data.rows):,} rows when one"
        " feature is set to each value in turn. If the feature is correlated with others, some of"
        " those altered rows are unlike any real one."
    )
    if count > 1:
        words += " The charts share one scale."
    if count < (feature_count := len(data.schema.features)):
        words += (
            f" It is drawn for {count} of the {feature_count:,} features. They are chosen by the"
            " size of their SHAP values, and from different groups of correlated features where"
            " possible."
        )
    return words


def _of_classes(found: PartialDependence, labels: Sequence[str]) -> PartialDependence:
    positions = [found.outputs.index(label) for label in labels]
    means = tuple(tuple(mean[position] for position in positions) for mean in found.means)
    return evolve(found, outputs=tuple(labels), means=means)
