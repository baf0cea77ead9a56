"""Check that a deployed model predicts what the trained one does.

examples:
  purerf compare model.json exported.onnx
  purerf compare model.json generated.py:score --one-row --rows test.csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from attrs import asdict

import purerf as rf
from purerf.cli import inputs
from purerf.cli.outputs import FAULT, as_json
from purerf.spec.data import Row


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    add = parser.add_argument
    add("other", metavar="OTHER", help="another model file, or FILE.py:FUNCTION to run")
    add("--one-row", action="store_true", help="FUNCTION takes one row, and not a list of them")
    add("--inputs", choices=["float64", "float32"], help="what OTHER can receive")
    add("--rows", metavar="FILE", help="a CSV file of more rows to compare")
    add("--tolerance", type=float, metavar="X", help="an absolute one, in place of the default")
    add("--json", action="store_true", help="print the results as JSON")
    inputs.add_dialect_options(parser)


def run(options: Namespace) -> int:
    from purerf import check  # Only the commands that judge need to load it.

    model = inputs.model_from(options)
    predict, precision = _other(options, model)
    rows: tuple[Row, ...] = ()
    if options.rows is not None:
        table = rf.read_rows(options.rows, model.schema, **inputs.dialect_from(options))
        rows = table.rows
        inputs.tell(table.notes)
    given = {"inputs": options.inputs or precision, "rows": rows, "tolerance": options.tolerance}
    report = check.compare(model, predict, **given)
    print(as_json({"ok": report.ok} | asdict(report)) if options.json else f"{report}\n", end="")
    return 0 if report.ok else FAULT


def _other(options: Namespace, model: rf.Model) -> tuple[Callable[[list[Row]], Any], Any]:
    """A prediction function, and the precision of the inputs that it takes."""
    place, _, name = options.other.rpartition(":")
    if name.isidentifier() and place and not Path(options.other).exists():
        function = inputs.function_from(place, name)
        return (
            lambda rows: [function(list(row)) for row in rows]
        ) if options.one_row else function, "float64"

    other = rf.backends.load(options.other, max_bytes=options.max_bytes)
    sizes = [(len(one.schema.features), len(one.schema.labels)) for one in (model, other)]
    if sizes[0] != sizes[1]:
        raise rf.ParameterError(
            f"the models' numbers of features and labels differ: {sizes[0]} and {sizes[1]}"
        )
    source = other.source if isinstance(other, rf.backends.Imported) else None
    single = source and source.library == "ONNX" and source.single_inputs

    def predict(rows: list[Row]) -> Any:
        answers = rf.predict(other, rows)
        return (answers, rf.predict_proba(other, rows)) if other.schema.labels else answers

    return predict, "float32" if single else "float64"
