"""The teaching page, on the noisy diagonal and on XOR."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from purerf.analysis.gains import threshold_gains
from purerf.analysis.generators import noisy_diagonal, xor
from purerf.analysis.regions import decision_regions
from purerf.analysis.scores import score
from purerf.api.fit import fit_forest, fit_tree
from purerf.api.workers import Progress
from purerf.charts import page, plots
from purerf.charts.page import Html, beside, element, figure, frame, text
from purerf.charts.style import HEIGHT, WIDTH
from purerf.spec.data import Dataset, Sample, samples_of, usable_rows
from purerf.spec.impurity import entropy, gain, shares_of
from purerf.spec.keys import Key, child
from purerf.spec.models import Model
from purerf.spec.questions import AtMost
from purerf.spec.splits import partition

PROBLEMS = {"noisy diagonal": noisy_diagonal, "XOR": xor}
MODELS = ["one tree", "a forest of 30"]
DEEPEST, POSITIONS = 8, 200
STEPS = len(PROBLEMS) * len(MODELS) * DEEPEST

# Fixed margins around the plot, so that a threshold's place in pixels is known.
_MARGINS = {"left": 50, "top": 30, "right": 70, "bottom": 45}


def playground(key: Key, progress: Progress | None = None) -> str:
    """The page, as HTML. `progress` counts to `STEPS`."""
    sets = [(make(child(key, 0), 60), make(child(key, 1), 1000)) for make in PROBLEMS.values()]
    return page.page(
        "How a tree learns",
        [
            text("h2", "One question"),
            text(
                "p",
                "A tree asks whether x is at most some threshold. A good question leaves each"
                " side less mixed than the whole, and entropy measures how mixed, in bits. Drag"
                " the line across the points. On XOR no single question gains much, although two"
                " would settle it.",
            ),
            _one_question([train for train, _ in sets]),
            text("h2", "Many questions"),
            text(
                "p",
                "Each further level asks again on each side. A deep tree fits every training"
                " point, flipped labels and all, and that costs it on new points. A forest"
                " averages trees that each saw other rows, and its paler regions are where they"
                " disagree.",
            ),
            page.stage(
                page.choice("Problem", list(PROBLEMS)),
                page.choice("Model", MODELS),
                page.slider("Depth", 1, DEEPEST, 2),
                *_many_questions(sets, child(key, 2), progress),
            ),
        ],
    )


def _one_question(sets: Sequence[Dataset]) -> Html:
    scatters, lines, numbers, curves = [], [], [], []
    for number, data in enumerate(sets):
        plain = decision_regions(fit_tree(data, max_depth=0), data, "x", "y")
        plain = evolve(plain, cells=[((0, 1), (0, 1), (0.5, 0.5))])
        chart = plots.regions(plain, "").properties(
            autosize={"type": "none", "contains": "content"}, padding=_MARGINS
        )
        scatters.append(frame([number], figure(chart)))
        curves.append(
            frame(
                [number], figure(plots.gains(threshold_gains(data, "x", criterion="entropy"), "x"))
            )
        )
        samples = samples_of(data, usable_rows(data))
        for position in range(POSITIONS + 1):
            numbers.append(frame([number, position], _accounts(samples, position / POSITIONS)))
            place = _box(WIDTH * position / POSITIONS, 0)
            lines.append(frame([number, position], element("div", class_="cut", style=place)))
    # The slider lies unseen over the plot, wider by its knob, so that the line itself is dragged.
    over = _box(-8, WIDTH + 16)
    handle = element(
        "input",
        type="range",
        min=0,
        max=POSITIONS,
        value=POSITIONS // 4,
        class_="handle",
        style=over,
        aria_label="Threshold",
    )
    plot = element("div", *scatters, *lines, handle, style="position: relative; display: flow-root")
    return page.stage(
        page.choice("Problem", list(PROBLEMS)), beside(plot, element("div", *curves)), *numbers
    )


def _box(left: float, width: float) -> str:
    """The style of something as tall as the plot, placed from the plot's left edge."""
    top = _MARGINS["top"] + 16  # A figure has a margin of its own.
    return f"left: {_MARGINS['left'] + left}px; top: {top}px; width: {width}px; height: {HEIGHT}px"


def _accounts(samples: Sequence[Sample], threshold: float) -> Html:
    left, right = partition(AtMost(0, threshold, True), samples)
    rows = [
        [
            name,
            *(str(sum(one.target == label for one in part)) for label in (0, 1)),
            f"{float(entropy(shares_of(part))):.3f}",
        ]
        for name, part in [
            ("All", samples),
            (f"x ≤ {threshold:.3f}", left),
            (f"x > {threshold:.3f}", right),
        ]
    ]
    gained = float(gain("entropy", left, right)) if left and right else 0.0
    return page.table(
        ["Points", "Label 0", "Label 1", "Entropy"], [*rows, ["Gain", "", "", f"{gained:.3f}"]]
    )


def _many_questions(
    sets: Sequence[tuple[Dataset, Dataset]], key: Key, progress: Progress | None
) -> Iterator[Html]:
    for number, (train, test) in enumerate(sets):
        for depth in range(1, DEEPEST + 1):
            models: list[Model] = [
                fit_tree(train, max_depth=depth),
                fit_forest(train, key, n_estimators=30, max_depth=depth),
            ]
            for kind, model in enumerate(models):
                found = decision_regions(model, train, "x", "y", resolution=32)
                scores = [
                    ["The 60 training points", f"{score(model, train):.0%}"],
                    ["1,000 new points", f"{score(model, test):.0%}"],
                ]
                chart = plots.regions(found, f"{MODELS[kind].capitalize()}, of depth {depth}")
                yield frame(
                    [number, kind, depth],
                    beside(figure(chart), page.table(["Rows", "Right"], scores)),
                )
                if progress:
                    progress(1)
