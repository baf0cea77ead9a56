"""The teaching page, on the noisy diagonal and on XOR."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import floor
from typing import NamedTuple

from attrs import evolve

import purerf as rf
from purerf.analysis.regions import Cell
from purerf.api.workers import Progress
from purerf.charts import splitting
from purerf.charts.pages import html
from purerf.charts.pages.html import NARROW, Html, beside, element, figure, frame, text
from purerf.charts.style import Chart, rounded
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Sample, Samples, as_number
from purerf.spec.impurity import Entropy, gain
from purerf.spec.keys import Key, child
from purerf.spec.questions import AtMost
from purerf.spec.splits import split_by

PROBLEMS = ("noisy diagonal", "XOR")

# With these rows and this noise, a deep tree is clearly less accurate than a shallow one.
TRAINING_ROWS, TEST_ROWS, NOISE = 200, 1000, 0.2
DEEPEST, TREES = 12, 30
MODELS = ("one tree", f"a forest of {TREES}")
STEPS = len(PROBLEMS) * DEEPEST
FIRST_THRESHOLD, FIRST_DEPTH = 0.2, 2

# For the first question, the square is cut into vertical strips, and each point moves to the centre
# of its strip. Every value and midpoint is then a multiple of half a strip, the slider's step.
FEW_ROWS, STRIPS = 60, 20

# The plots under the threshold's line have fixed margins, so that its place on them is known.
MARGINS = {"left": 50, "top": 30, "right": 10, "bottom": 80}
PLOT_WIDTH, PLOT_HEIGHT = NARROW - MARGINS["left"] - MARGINS["right"], 220


class TrainAndTest(NamedTuple):
    """Rows to train on, and other rows to score on."""

    train: Dataset
    test: Dataset


def playground(key: Key, progress: Progress | None = None) -> str:
    """The page, as HTML. `progress` counts to `STEPS`."""
    introduction = text(
        "p",
        "Each point has two features, x and y, and a label of 0 or 1 for a tree to predict. In the"
        " noisy diagonal, the label is 1 above the square's diagonal, and then some labels are"
        " flipped at random. In XOR, it is 1 where exactly one of x and y is above 0.5, which is"
        " in two opposite quarters of the square.",
    )
    first = _one_question(first_points(child(key, 0)))
    parts = [introduction, *first, *_many_questions(key, progress)]
    return html.page("How a tree learns", parts)


def first_points(key: Key) -> list[Dataset]:
    """The points of each problem for the first question, with x rounded to its strip's centre."""
    return [
        evolve(data, rows=tuple((_strip_centre(as_number(x)), y) for x, y in data.rows))
        for data in (rf.noisy_diagonal(key, FEW_ROWS), rf.xor(key, FEW_ROWS))
    ]


def _strip_centre(x: float) -> float:
    return (floor(x * STRIPS) + 0.5) / STRIPS


def _one_question(sets: Sequence[Dataset]) -> Iterator[Html]:
    yield text("h2", "One question")
    yield text(
        "p",
        "A tree asks whether x is at most some threshold. A good question leaves each side less"
        " mixed than the whole. Entropy measures how mixed the labels are, in bits, and the gain"
        " is the entropy of the whole minus the weighted mean of the sides' entropies. Drag"
        " the dashed line across the points, tap where it should go, or move the slider.",
    )
    gains = [rf.threshold_gains(data, "x", criterion="entropy") for data in sets]
    on_diagonal, on_xor = (max(point.gain for point in points) for points in gains)
    yield html.bullets(
        "The gain changes only when the line passes a point. That is why a tree tries only"
        " one threshold between each two neighbouring values.",
        "A tree takes the threshold at the top of the curve. Move the line to the red dot.",
        f"Choose XOR. The curve is drawn to the same scale. Its best gain is {rounded(on_xor, 3)},"
        f" against {rounded(on_diagonal, 3)} on the noisy diagonal.",
    )
    highest = 1.05 * max(on_diagonal, on_xor)
    scatters = [figure(_with_margins(_scatter(data)), "The points, by label") for data in sets]
    curves = [
        figure(
            _with_margins(splitting.gains(points, "x", span=(0, 1), highest=highest, width=NARROW)),
            "The gain of each threshold",
        )
        for points in gains
    ]
    positions, start = 2 * STRIPS, [0, FIRST_THRESHOLD]
    tables = [
        frame([number, step / positions], _split_table(data, step / positions), start=start)
        for number, data in enumerate(sets)
        for step in range(positions + 1)
    ]
    yield html.stage(
        html.menu("Problem", PROBLEMS),
        html.slider("Threshold", 0, 1, FIRST_THRESHOLD, 1 / positions),
        beside(_under_the_line(scatters), element("div", *tables), _under_the_line(curves)),
        style=f"--at: {FIRST_THRESHOLD}",
    )


def _scatter(data: Dataset) -> Chart:
    """The points alone: the regions of a tree with no question, made one blank unit square."""
    found = rf.decision_regions(rf.fit_tree(data, max_depth=0), data, "x", "y")
    blank = evolve(found, cells=(Cell((0, 1), (0, 1), (0.5, 0.5)),))
    return splitting.regions(blank, f"{len(data.rows)} points", width=NARROW)


def _with_margins(chart: Chart) -> Chart:
    fixed = {"type": "none", "contains": "content"}
    return chart.properties(width=PLOT_WIDTH, height=PLOT_HEIGHT, autosize=fixed, padding=MARGINS)


def _under_the_line(figures: Sequence[Html]) -> Html:
    """A figure for each problem, with the threshold's line over its plot."""
    height = MARGINS["top"] + PLOT_HEIGHT + MARGINS["bottom"]
    place = (
        f"left: {MARGINS['left'] / NARROW:%}; width: {PLOT_WIDTH / NARROW:%};"
        f" top: {MARGINS['top'] / height:%}; height: {PLOT_HEIGHT / height:%}"
    )
    line = element("div", element("div", class_="cut"), class_="plot", style=place)
    frames = [frame([number], drawn, start=[0]) for number, drawn in enumerate(figures)]
    return element("div", element("div", *frames, line, class_="overlaid"))


def _split_table(data: Dataset, threshold: float) -> Html:
    samples = [Sample(row, label, Fraction(1)) for row, label in zip(data.rows, data.targets)]
    split = split_by(AtMost(0, threshold), samples)
    gained = float(gain(Entropy(), split.left, split.right))
    rows = [
        _side("All", samples),
        _side(f"x ≤ {threshold:g}", split.left),
        _side(f"x > {threshold:g}", split.right),
        ["Gain", "", "", f"{gained:.3f}"],
    ]
    return html.table(["Points", "Label 0", "Label 1", "Entropy"], rows)


def _side(name: str, samples: Samples) -> list[str]:
    counts = [str(sum(sample.target == label for sample in samples)) for label in (0, 1)]
    return [name, *counts, f"{float(Entropy().impurity(samples)):.3f}"]


def problems(key: Key) -> list[TrainAndTest]:
    """The rows of each problem for whole trees and forests."""
    sizes = [(child(key, 1), TRAINING_ROWS), (child(key, 2), TEST_ROWS)]
    return [
        TrainAndTest(*(rf.noisy_diagonal(own_key, size, NOISE) for own_key, size in sizes)),
        TrainAndTest(*(rf.xor(own_key, size) for own_key, size in sizes)),
    ]


def models_of_depth(train: Dataset, key: Key, depth: int) -> list[Model]:
    """A tree and a forest, in the order of `MODELS`."""
    forest = rf.fit_forest(train, child(key, 3), n_estimators=TREES, max_depth=depth)
    return [rf.fit_tree(train, max_depth=depth), forest]


def _many_questions(key: Key, progress: Progress | None) -> Iterator[Html]:
    frames, both = [], problems(key)
    on_new_points: list[list[list[float]]] = [[] for _ in both]  # By problem, depth and model.
    for number, problem in enumerate(both):
        for depth in range(1, DEEPEST + 1):
            models = models_of_depth(problem.train, key, depth)
            on_new_points[number].append([rf.score(model, problem.test) for model in models])
            for kind, model in enumerate(models):
                found = rf.decision_regions(model, problem.train, "x", "y", resolution=25)
                title = f"{MODELS[kind].capitalize()}, of depth {depth}"
                picture = figure(splitting.regions(found, title, width=NARROW), title)
                panels = beside(picture, _scores(problem, models))
                frames.append(frame([number, kind, depth], panels, start=[0, 0, FIRST_DEPTH]))
            if progress:
                progress(1)
    yield text("h2", "Many questions")
    yield text(
        "p",
        "Each further level asks again on each side. A forest averages trees that each saw a"
        " different sample of the points, and its paler regions are where they disagree. On the"
        f" noisy diagonal, {NOISE:.0%} of the labels are flipped at random, so no model can"
        f" expect to get more than {1 - NOISE:.0%} of new points right.",
    )
    on_diagonal, on_xor = on_new_points
    yield html.bullets(*_about_depth(on_diagonal), _about_xor(both[1], on_xor))
    controls = html.menu("Problem", PROBLEMS), html.menu("Model", MODELS)
    yield html.stage(*controls, html.slider("Depth", 1, DEEPEST, FIRST_DEPTH), *frames)


def _scores(problem: TrainAndTest, models: Sequence[Model]) -> Html:
    rows = [
        [name.capitalize(), *(f"{rf.score(model, data):.0%}" for data in problem)]
        for name, model in zip(MODELS, models)
    ]
    header = ["Accuracy", f"{TRAINING_ROWS} training points", f"{TEST_ROWS:,} new points"]
    return element("div", html.table(header, rows))


def _about_depth(scores: Sequence[Sequence[float]]) -> list[str]:
    """What to look for, from the tree's and the forest's accuracy on new points at each depth."""
    tree, forest = zip(*scores)
    return [
        "Raise the depth of one tree. It gets ever more training points right, by cutting thin"
        f" boxes around the flipped labels. On new points its best is {max(tree):.0%}, at depth"
        f" {tree.index(max(tree)) + 1}, and it gets {tree[-1]:.0%} at depth {DEEPEST}. Getting"
        " worse on new points while getting better on training points is overfitting.",
        f"At depth {DEEPEST}, choose the forest. A thin box fades where few of its trees agree on"
        f" it. The forest gets {forest[-1]:.0%} of new points right, against the tree's"
        f" {tree[-1]:.0%}.",
    ]


def _about_xor(problem: TrainAndTest, scores: Sequence[Sequence[float]]) -> str:
    best = rf.fit_optimal_tree(problem.train, max_depth=2)
    tree, _ = zip(*scores)
    return (
        "Choose XOR and depth 2. The best tree of that depth cuts both axes near the middle, and"
        f" gets {rf.score(best, problem.test):.0%} of new points right. The tree here gets"
        f" {tree[1]:.0%}. It is grown greedily, one question at a time,"
        " and the middle gains almost nothing as a first question, so chance decides where it"
        f" starts. At depth {DEEPEST} it gets {tree[-1]:.0%}."
    )
