"""Grow a model on a table, and say how good it is.

examples:
  purerf fit --example
  purerf fit penguins.csv --target species -o model.json
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from math import sqrt
from typing import Any

import purerf as rf
from purerf.cli.inputs import add_training_options, table_path, tell, training_data
from purerf.cli.models import add_parameter_options, fit_model
from purerf.cli.outputs import aligned, as_json, check_output
from purerf.cli.running import add_running_options
from purerf.show.words import counted, printable
from purerf.spec.predict import Model, voters
from purerf.spec.tree import leaves

SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model as JSON")
    add_training_options(parser)
    add_parameter_options(parser)
    add_running_options(parser)


def run(options: Namespace) -> None:
    check_output(options, table_path(options))
    data = training_data(options)
    model = fit_model(options, data)
    if options.output is not None:
        rf.save(model, options.output)
        tell([f"Saved the model as {options.output}."])
    summary = _summary(options, data, model)
    print(as_json(summary) if options.json else _in_words(summary) + "\n", end="")


def _summary(options: Namespace, data: rf.Dataset, model: Model) -> dict[str, Any]:
    importance, trees = rf.impurity_importance(model), voters(model)[0]
    estimate = rf.out_of_bag(model, data) if isinstance(model, rf.Forest) else None
    scored = ("metric", "score", "baseline", "covered")
    return {
        "rows": len(data.rows),
        "task": data.task,
        "target": data.schema.target,
        "labels": data.schema.labels,
        "features": [
            {"name": f.name, "kind": f.kind, "missing": column.count(None), "importance": share}
            for f, column, share in zip(data.schema.features, zip(*data.rows), importance.values())
        ],
        "notes": data.notes,
        "model": options.model,
        "seed": model.key and options.seed,
        "trees": len(trees),
        "leaves": sum(len(leaves(tree)) for tree in trees),
        "out_of_bag": estimate and {name: getattr(estimate, name) for name in scored},
    }


def _in_words(summary: dict[str, Any]) -> str:
    features, labels = summary["features"], summary["labels"]
    kinds = Counter(feature["kind"] for feature in features)
    categorical = [feature["name"] for feature in features if feature["kind"] == "categorical"]
    missing = sum(feature["missing"] for feature in features)
    holds = f"{len(labels)} classes ({_some(labels)})" if labels else "a number"
    size = f"{counted(summary['trees'], 'tree')}, {summary['leaves']:,} leaves"
    seed = "" if summary["seed"] is None else f", seed {summary['seed']}"
    rows = [
        [
            "Rows",
            f"{summary['rows']:,}" + f", with {counted(missing, 'missing value')}" * (missing > 0),
        ],
        [
            "Features",
            f"{kinds['numeric']} numeric, {kinds['categorical']} categorical"
            + f" ({_some(categorical)})" * bool(categorical),
        ],
        ["Target", f"{printable(summary['target'])}: {holds}"],
        ["Model", f"{summary['model']}: {size}{seed}"],
        *_score_rows(summary),
    ]
    top = sorted(features, key=lambda feature: -feature["importance"])[:SHOWN]
    ranked = [f"  {f['importance']:.3f}  {printable(f['name'])}" for f in top if f["importance"]]
    return "\n".join(
        [aligned(rows), "", "Top features, by impurity importance", *(ranked or ["  none"])]
    )


def _score_rows(summary: dict[str, Any]) -> list[list[str]]:
    estimate = summary["out_of_bag"]
    if not estimate or not estimate["covered"]:
        return [["Out of bag", "no score, since no row was left out of training"]]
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


def _some(items: list[object]) -> str:
    shown = [printable(str(item)) for item in items[:SHOWN]]
    return ", ".join(shown + ["..."] * (len(items) > SHOWN))
