"""Predict for each row of a table, and write the predictions as CSV.

examples:
  purerf predict model.json new.csv
  purerf predict model.json --example --proba -o answers.csv
"""

from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.api.predict import outputs
from purerf.cli import inputs
from purerf.cli.outputs import as_json, check_output, emit, emit_csv
from purerf.spec.predict import answer


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    inputs.add_table_options(parser)
    parser.add_argument(
        "--offsets", action="append", metavar="COLUMN", help="starting scores (default: as fitted)"
    )
    parser.add_argument("--proba", action="store_true", help="add each class's probability")
    parser.add_argument("--json", action="store_true", help="write JSON and not CSV")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")


def run(options: Namespace) -> None:
    path = inputs.table_path(options)
    check_output(options)
    model = inputs.model_from(options)
    if options.proba and model.schema.task == "regression":
        raise rf.ParameterError(
            "--proba gives class probabilities, and a regression model has none"
        )
    table = rf.read_rows(
        path, model.schema, offsets=options.offsets, **inputs.dialect_from(options)
    )
    inputs.tell(table.notes)
    results = outputs(model, table.rows, table.offsets)
    predictions = [answer(model.schema, output) for output in results]
    labels = model.schema.labels if options.proba else ()
    if options.json:
        extra = {"labels": labels, "probabilities": results} if labels else {}
        emit(options, as_json({"predictions": predictions, **extra}))
    else:
        header = ["prediction", *(f"p({label})" for label in labels)]
        rows = ([one, *output[: len(labels)]] for one, output in zip(predictions, results))
        emit_csv(options, [header, *rows])
