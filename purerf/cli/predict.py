"""Predict for each row of a table, and write the predictions as CSV.

examples:
  purerf predict model.json new.csv
  purerf predict model.json --example --proba -o answers.csv
  purerf predict forest.json new.csv --quantiles 0.05,0.95 --training houses.csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import chain, repeat
from typing import cast

import purerf as rf
from purerf.api.predict import outputs
from purerf.cli import inputs
from purerf.cli.outputs import as_json, check_output, emit, emit_csv
from purerf.cli.running import progress_bar
from purerf.spec.data import Row, Target
from purerf.spec.predict import Output, answer


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    inputs.add_table_options(parser)
    parser.add_argument(
        "--offsets", action="append", metavar="COLUMN", help="starting scores (default: as fitted)"
    )
    parser.add_argument("--proba", action="store_true", help="add each class's probability")
    parser.add_argument("--json", action="store_true", help="write JSON and not CSV")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")
    add = parser.add_argument_group("quantiles of a regression forest").add_argument
    add("--quantiles", type=levels, metavar="LEVELS", help="add these, such as 0.05,0.95")
    add("--training", type=inputs.InputPath, metavar="FILE", help="the table that it was fitted on")
    add("--target", action="append", metavar="COLUMN", help="its target (default: as fitted)")
    add("--leaf-rows", choices=["bag", "all"], default="bag", help="which count (default: bag)")


def levels(text: str) -> list[float]:
    """Numbers between commas. argparse names this function in its message."""
    return list(map(float, text.split(",")))


def run(options: Namespace) -> None:
    path = inputs.table_path(options)
    check_output(options)
    if (options.quantiles is None) != (options.training is None):
        raise rf.ParameterError(
            "--quantiles and --training go together, since a forest does not store its rows"
        )
    model = inputs.model_from(options)
    if options.proba and model.schema.task == "regression":
        raise rf.ParameterError(
            "--proba gives class probabilities, and a regression model has none"
        )
    table = rf.read_rows(
        path, model.schema, offsets=options.offsets, **inputs.dialect_from(options)
    )
    inputs.tell(table.notes)
    with progress_bar(options, None, "row") as progress:
        results = outputs(model, table.rows, table.offsets, progress=progress)
    predictions = [answer(model.schema, output) for output in results]
    labels = model.schema.labels if options.proba else ()
    quantiles = _quantiles(options, model, table.rows) if options.quantiles else []
    if options.json:
        extra: dict[str, object] = {"labels": labels, "probabilities": results} if labels else {}
        extra |= {"levels": options.quantiles, "quantiles": quantiles} if options.quantiles else {}
        emit(options, as_json({"predictions": predictions, **extra}))
        return
    titles = ["prediction", *(f"quantile({level})" for level in options.quantiles or ())]
    lines = [[one, *more] for one, more in zip(predictions, quantiles or repeat(()))]
    if names := model.schema.targets:
        titles = [f"{title} of {name}" for title in titles for name in names]
        lines = [list(chain(*cast("list[Output]", line))) for line in lines]
    header = [*titles, *(f"p({label})" for label in labels)]
    emit_csv(options, [header, *([*one, *ps[: len(labels)]] for one, ps in zip(lines, results))])


def _quantiles(
    options: Namespace, model: rf.Model, rows: Sequence[Row]
) -> list[tuple[Target, ...]]:
    """The training table is read as the model records, and not by the options for FILE."""
    if model.schema.labels:
        raise rf.ParameterError("--quantiles is for regression, and this model predicts labels")
    target = inputs.target_from(options.target, model.schema)
    data = rf.read_csv(options.training, target, encoding=options.encoding, like=model.schema)
    levels, leaf_rows = options.quantiles, options.leaf_rows
    with progress_bar(options, None, "step") as progress:
        return rf.predict_quantiles(
            model, data, rows, levels, leaf_rows=leaf_rows, progress=progress
        )
