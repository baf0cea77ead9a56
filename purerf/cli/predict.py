"""Predict for each row of a table, and write the answers as CSV.

examples:
  purerf predict model.json new.csv
  purerf predict model.json --example --proba -o answers.csv
"""

import csv
import io
from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.api.predict import outputs
from purerf.cli import inputs
from purerf.cli.outputs import as_json, check_output, emit
from purerf.files.tables.cells import number_in
from purerf.spec.predict import answer


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    inputs.add_table_options(parser)
    parser.add_argument("--proba", action="store_true", help="add a column for each label's share")
    parser.add_argument("--json", action="store_true", help="write JSON and not CSV")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")


def run(options: Namespace) -> None:
    path = inputs.table_path(options)
    check_output(options, path, options.model)
    model = inputs.model_from(options)
    if options.proba and model.schema.task == "regression":
        raise rf.ParameterError("--proba gives class shares, and a regression model has none")
    table = rf.read_rows(path, model.schema, **inputs.dialect_from(options))
    inputs.tell(table.notes)
    shares = outputs(model, table.rows)
    answers = [answer(model.schema, output) for output in shares]
    if options.json:
        extra = {"labels": model.schema.labels, "shares": shares} if options.proba else {}
        emit(options, as_json({"predictions": answers, **extra}))
        return
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    labels = model.schema.labels if options.proba else ()
    writer.writerow(["prediction", *(as_text(f"p({label})") for label in labels)])
    writer.writerows([as_text(one), *row[: len(labels)]] for one, row in zip(answers, shares))
    emit(options, text.getvalue())


def as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

    >>> [as_text(value) for value in ("=1+1", "-", "-1.5", -2, "a")]
    ["'=1+1", '-', '-1.5', -2, 'a']
    """
    if not isinstance(value, str):
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")  # `csv` may not quote a lone "\r".
    formula = value.lstrip().startswith(("=", "+", "-", "@")) and value.strip("+- ")
    return f"'{value}" if formula and number_in(value) is None else value
