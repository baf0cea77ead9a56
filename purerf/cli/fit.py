"""Fit a model to a table, and report its score and its most important features.

examples:
  purerf fit --example
  purerf fit penguins.csv --target species -o model.json
  purerf fit claims.csv --target count --model newton-boosting --loss poisson --stop-early
"""

import sys
from argparse import ArgumentParser, Namespace
from math import sqrt
from typing import Any

import purerf as rf
from purerf.cli.inputs import add_training_options, table_path, tell
from purerf.cli.models import data_for, fit_model, importance_of
from purerf.cli.outputs import as_json, check_output, emit
from purerf.cli.parameters import add_parameter_options, stops_early
from purerf.cli.running import add_running_options
from purerf.cli.summaries import table_rows
from purerf.show.columns import aligned
from purerf.show.words import counted, printable
from purerf.spec.model import Model
from purerf.spec.tree import leaves

SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model as JSON")
    add_training_options(parser)
    add_parameter_options(parser)
    add_running_options(parser)


def run(options: Namespace) -> None:
    check_output(options, table_path(options))
    data = data_for(options, [options.model])
    model = fit_model(options, data)
    if options.output == "-":
        emit(options, rf.dumps(model))
    elif options.output is not None:
        rf.save(model, options.output)
        tell([f"Saved the model as {options.output}."])
    summary = _summary(options, data, model)
    text = as_json(summary) if options.json else _in_words(data, summary) + "\n"
    print(text, end="", file=sys.stderr if options.output == "-" else sys.stdout)


def _summary(options: Namespace, data: rf.Dataset, model: Model) -> dict[str, Any]:
    importance = importance_of(model)
    trees = model.trees
    estimate = rf.out_of_bag(model, data) if isinstance(model, rf.Forest) else None
    scored = ("metric", "score", "baseline", "covered")
    return {
        "rows": len(data.rows),
        "task": data.task,
        "target": data.schema.target,
        "labels": data.schema.labels,
        "features": [
            {
                "name": feature.name,
                "kind": feature.kind,
                "missing": column.count(None),
                "importance": importance.get(feature.name),
            }
            for feature, column in zip(data.schema.features, zip(*data.rows))
        ],
        "notes": data.notes,
        "model": options.model,
        "seed": options.seed if model.training.key or stops_early(options) else None,
        "trees": len(trees),
        "leaves": sum(len(leaves(tree)) for tree in trees),
        "stopped": model.stopped if isinstance(model, rf.AdaBoost) else None,
        "out_of_bag": estimate and {name: getattr(estimate, name) for name in scored},
    }


def _in_words(data: rf.Dataset, summary: dict[str, Any]) -> str:
    size = f"{counted(summary['trees'], 'tree')}, {counted(summary['leaves'], 'leaf', 'leaves')}"
    seed = "" if summary["seed"] is None else f", seed {summary['seed']}"
    stopped = f", stopped early: {summary['stopped']}" if summary["stopped"] else ""
    model = ["Model", f"{summary['model']}: {size}{seed}{stopped}"]
    text = aligned([*table_rows(data), model, *_score_rows(summary)])
    used = [feature for feature in summary["features"] if feature["importance"]]
    top = sorted(used, key=lambda feature: -feature["importance"])[:SHOWN]
    ranked = "".join(f"\n  {one['importance']:.3f}  {printable(one['name'])}" for one in top)
    return f"{text}\n\nTop features, by impurity importance{ranked}" if top else text


def _score_rows(summary: dict[str, Any]) -> list[list[str]]:
    estimate = summary["out_of_bag"]
    if not estimate or not estimate["covered"]:
        return [["Out of bag", "no row was left out, so use `purerf evaluate` for a score"]]
    score, baseline, rows = (
        estimate["score"],
        estimate["baseline"],
        counted(estimate["covered"], "row"),
    )
    if estimate["metric"] == "accuracy":
        return [
            ["Out of bag", f"accuracy {score:.3f} on {rows}"],
            ["Baseline", f"accuracy {baseline:.3f}, by always giving the commonest label"],
        ]
    explained = f" (R2 {1 - score / baseline:.3f})" if 0 < baseline < float("inf") else ""
    return [
        ["Out of bag", f"root mean squared error {sqrt(score):.4g}{explained} on {rows}"],
        ["Baseline", f"root mean squared error {sqrt(baseline):.4g}, by always giving the mean"],
    ]
