"""Fit a model to a table, and report its score and its most important features.

examples:
  purerf fit --example
  purerf fit penguins.csv --target species -o model.json
  purerf fit claims.csv --target count --model newton-boosting --loss poisson --stop-early
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from math import isinf, sqrt

from attrs import frozen

import purerf as rf
from purerf.analysis.out_of_bag import OutOfBag
from purerf.cli.inputs import add_training_options, tell
from purerf.cli.models import data_for, fit_model, importance_of
from purerf.cli.outputs import as_json, check_output, emit
from purerf.cli.parameters import add_parameter_options, stops_early
from purerf.cli.running import add_running_options
from purerf.cli.summaries import table_rows
from purerf.show.columns import aligned
from purerf.show.words import counted, printable
from purerf.spec.complete_models.model import Model
from purerf.spec.tree import leaves

SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model as JSON")
    add_training_options(parser)
    add_parameter_options(parser)
    add_running_options(parser)


def run(options: Namespace) -> None:
    check_output(options)
    data = data_for(options, [options.model])
    model = fit_model(options, data)
    if options.output == "-":
        emit(options, rf.dumps(model))
    elif options.output is not None:
        rf.save(model, options.output)
        tell([f"Saved the model as {options.output}."])
    estimate = rf.out_of_bag(model, data) if isinstance(model, rf.Forest) else None
    seed = options.seed if model.training.key or stops_early(options) else None
    fitted = Fitted(options.model, model, seed, estimate, importance_of(model))
    text = as_json(_as_data(data, fitted)) if options.json else _in_words(data, fitted) + "\n"
    print(text, end="", file=sys.stderr if options.output == "-" else sys.stdout)


@frozen
class Fitted:
    """A model, and what the summary reports about it."""

    kind: str
    model: Model
    seed: int | None
    """None if nothing was drawn at random."""
    estimate: OutOfBag | None
    importance: Mapping[str, float]

    @property
    def leaf_count(self) -> int:
        return sum(len(leaves(tree)) for tree in self.model.trees)

    @property
    def stopped(self) -> str | None:
        return self.model.stopped if isinstance(self.model, rf.AdaBoost) else None


def _as_data(data: rf.Dataset, fitted: Fitted) -> dict[str, object]:
    scored = ("metric", "score", "baseline", "covered")
    return {
        "rows": len(data.rows),
        "task": data.task,
        "target": data.schema.target,
        **({"targets": data.schema.targets} if data.schema.targets else {}),
        "labels": data.schema.labels,
        "features": [
            {
                "name": feature.name,
                "kind": feature.kind,
                "dates": feature.dates,
                "missing": column.count(None),
                "importance": fitted.importance.get(feature.name),
            }
            for feature, column in zip(data.schema.features, zip(*data.rows))
        ],
        "notes": data.notes,
        "model": fitted.kind,
        "seed": fitted.seed,
        "trees": len(fitted.model.trees),
        "leaves": fitted.leaf_count,
        "stopped": fitted.stopped,
        "out_of_bag": fitted.estimate and {name: getattr(fitted.estimate, name) for name in scored},
    }


def _in_words(data: rf.Dataset, fitted: Fitted) -> str:
    facts = [counted(fitted.leaf_count, "leaf", "leaves")]
    if not isinstance(fitted.model, rf.DecisionTree):
        facts.insert(0, counted(len(fitted.model.trees), "tree"))
    facts += [] if fitted.seed is None else [f"seed {fitted.seed}"]
    facts += [f"stopped early: {fitted.stopped}"] if fitted.stopped else []
    model = ["Model", f"{fitted.kind}: {', '.join(facts)}"]
    text = aligned([*table_rows(data), model, *_score_rows(fitted.estimate)])
    used = [name for name, importance in fitted.importance.items() if importance]
    top = sorted(used, key=lambda name: -fitted.importance[name])[:SHOWN]
    ranked = "".join(f"\n  {fitted.importance[name]:.3f}  {printable(name)}" for name in top)
    measure = "gain" if isinstance(fitted.model, rf.GradientBoosting) else "impurity importance"
    return f"{text}\n\nTop features, by {measure}{ranked}" if top else text


def _score_rows(estimate: OutOfBag | None) -> list[list[str]]:
    if estimate is None or estimate.score is None or estimate.baseline is None:
        return [["Score", "not estimated; run the same command with `evaluate` in place of `fit`"]]
    score, baseline, rows = estimate.score, estimate.baseline, counted(estimate.covered, "row")
    if estimate.metric == "accuracy":
        return [
            ["Out of bag", f"accuracy {score:.3f} on {rows}"],
            ["Baseline", f"accuracy {baseline:.3f}, by always giving the commonest label"],
        ]
    if isinf(score) or isinf(baseline):
        return [["Out of bag", "the squared error is too large for a float; scale the targets"]]
    explained = f" (R2 {1 - score / baseline:.3f})" if baseline else ""
    return [
        ["Out of bag", f"root mean squared error {sqrt(score):.4g}{explained} on {rows}"],
        ["Baseline", f"root mean squared error {sqrt(baseline):.4g}, by always giving the mean"],
    ]
