"""Write each feature's SHAP value for each row of a table, as CSV.

examples:
  purerf explain model.json new.csv
  purerf explain model.onnx new.csv --background typical.csv --jobs 4 -o values.csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from math import fsum

import purerf as rf
from purerf.analysis.shap import ShapValues, output_names
from purerf.api.predict import raw_scores
from purerf.cli import inputs
from purerf.cli.outputs import check_output, emit_csv
from purerf.cli.running import add_jobs_option, add_printing_options, progress_bar, workers
from purerf.fast.explaining import has_cover
from purerf.spec.data import Schema
from purerf.spec.explanations.linear import linear_form


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    inputs.add_table_options(parser)
    parser.add_argument(
        "--background",
        type=inputs.InputPath,
        metavar="FILE",
        help="rows whose values stand in for an absent feature",
    )
    parser.add_argument(
        "--offsets", action="append", metavar="COLUMN", help="starting scores (default: as fitted)"
    )
    parser.add_argument("--label", metavar="CLASS", help="explain only this class or target")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")
    add_jobs_option(parser)
    add_printing_options(parser, with_json=False)


def run(options: Namespace) -> None:
    path = inputs.table_path(options)
    check_output(options)
    if path == options.background == "-":
        raise rf.ParameterError("FILE and --background cannot both be standard input")
    model = inputs.model_from(options)
    form = linear_form(model)
    if options.background is None and not has_cover(form):
        raise rf.ParameterError(
            "this model does not record how much training data reached its leaves;"
            " give some typical rows with --background FILE"
        )
    outputs = _chosen_outputs(model.schema, len(form.base), options.label)
    dialect, background = inputs.dialect_from(options), None
    table = rf.read_rows(path, model.schema, offsets=options.offsets, **dialect)
    inputs.tell(table.notes)
    if options.background is not None:
        typical = rf.read_rows(options.background, model.schema, offsets=(), **dialect)
        inputs.tell(typical.notes)
        background = typical.rows
    if table.offsets is not None:
        raw_scores(model, table.rows, table.offsets)  # This refuses offsets that do not suit it.
    rows = table.rows
    with progress_bar(options, len(rows), "row") as progress, workers(options) as executor:
        found = rf.shap_values(model, rows, background, executor=executor, progress=progress)
    emit_csv(options, _lines(found, outputs, table.offsets))


def _chosen_outputs(schema: Schema, count: int, label: str | None) -> Sequence[int]:
    """By default every output, except that of two classes the second stands for both."""
    if label is None:
        return [count - 1] if len(schema.labels) == 2 else range(count)
    if not schema.labels and not schema.targets:
        raise rf.ParameterError("--label names a class, and a regression model has none")
    names = output_names(schema, count)
    if label not in names:
        raise rf.ParameterError(
            f"--label must be a class or a target that this model has an output for:"
            f" {' or '.join(map(repr, names))}, not {label!r}"
        )
    return [names.index(label)]


def _lines(
    found: ShapValues, outputs: Sequence[int], offsets: Sequence[Sequence[float]] | None
) -> Iterator[list[object]]:
    starts = ["base", "offset"] if offsets else ["base"]
    yield ["row", "output", *starts, *(f"shap({name})" for name in found.names), found.quantity]
    for row, by_feature in enumerate(found.values):
        columns = [found.base, *([offsets[row]] if offsets else []), *by_feature]
        for output in outputs:
            parts = [column[output] for column in columns]
            yield [row + 1, found.outputs[output], *parts, fsum(parts)]
