"""Check that a deployed model predicts what the trained one does.

examples:
  purerf compare model.txt exported.onnx
  purerf compare model.json generated.py:score --one-row --rows test.csv
  purerf compare model.json --no-missing -- ./score --from-stdin
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import purerf as rf
from purerf.api.parameters import positive
from purerf.cli import inputs
from purerf.cli.accept_option import accepted, add_accept_option
from purerf.cli.outputs import EXIT_STATUS, as_json
from purerf.cli.running import add_printing_options, progress_bar
from purerf.cli.within_option import add_within_options, rows_in, within
from purerf.spec.data import Row

if TYPE_CHECKING:
    from purerf.check.report import AnyFinding, Report

TAKES_A_PROGRAM = True
TIMEOUT = 30.0


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL OTHER [options]\n       %(prog)s MODEL [options] -- COMMAND..."
    inputs.add_model_options(parser)
    add = parser.add_argument
    add("other", nargs="?", metavar="OTHER", help="another model file, or FILE.py:FUNCTION to run")
    add("--one-row", action="store_true", help="FUNCTION takes one row, and not a list of them")
    add("--timeout", type=float, metavar="SECONDS", help="for one run of COMMAND (default: 30)")
    add("--inputs", choices=["float64", "float32"], help="what the deployment can receive")
    add(
        "--rows",
        type=inputs.InputPath,
        metavar="FILE",
        help="a CSV file of your own rows, to count for each finding",
    )
    add("--tolerance", type=float, metavar="X", help="an absolute one, in place of the default")
    add_accept_option(parser)
    add_proof_options(parser)


def add_proof_options(parser: ArgumentParser) -> None:
    """The options that `purerf monotone` and `purerf bounds` have too."""
    add_within_options(parser)
    add = parser.add_argument
    add("--no-missing", action="store_true", help="inputs are never missing")
    add("--budget", type=int, metavar="STEPS", help="for a proof's search (default: 5000000)")
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf import check  # Only the commands that judge need to load it.

    function = _function_named(options.other)
    _check_options(options, is_function=function is not None)
    other_files = [options.other] if options.other and not function else []
    model, *others = inputs.models_from(options, *other_files)
    keywords: dict[str, Any] = inputs.chosen(options, ["inputs", "tolerance", "budget"]) | {
        "missing": not options.no_missing,
        "accept": accepted(options),
        "rows": rows_in(options.rows, options, model.schema) if options.rows else (),
        "within": within(options, model.schema),
    }
    report: Report[Any]
    with progress_bar(options, None, "step" if others else "row") as progress:
        if others:
            report = check.equivalent(model, others[0], **keywords, progress=progress)
        else:
            predict = _function(options, *function) if function else _program(options, model)
            report = check.compare(model, predict, **keywords, progress=progress)
    return print_report(options, report)


def print_report(options: Namespace, report: "Report[AnyFinding]") -> int:
    """Print a report, and return the exit status that it calls for."""
    print(as_json(report.as_data()) if options.json else f"{report}\n", end="")
    return EXIT_STATUS[report.status]


def _function_named(other: str | None) -> tuple[str, str] | None:
    """The file or module and the function, if OTHER names one."""
    place, _, name = (other or "").rpartition(":")
    is_function = name.isidentifier() and place and not Path(other or "").exists()
    return (place, name) if is_function else None


def _check_options(options: Namespace, *, is_function: bool) -> None:
    if (options.other is None) != bool(options.program):
        raise rf.ParameterError("give either OTHER or, after --, a command")
    if options.one_row and not is_function:
        raise rf.ParameterError("--one-row is for FILE.py:FUNCTION")
    if options.timeout is not None and not options.program:
        raise rf.ParameterError("--timeout is for a command after --")
    if options.budget is not None and (is_function or options.program):
        raise rf.ParameterError("--budget is for two model files")


def _function(options: Namespace, place: str, name: str) -> Callable[[list[Row]], object]:
    function = inputs.function_from(place, name)
    return (lambda rows: [function(list(row)) for row in rows]) if options.one_row else function


def _program(options: Namespace, model: rf.Model) -> Callable[[list[Row]], object]:
    from purerf.check.comparison.command import predict_by

    timeout = TIMEOUT if options.timeout is None else positive("--timeout", options.timeout, 1e6)
    return predict_by(options.program, model.schema, timeout)
