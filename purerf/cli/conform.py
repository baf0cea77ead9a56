"""Run purerf's laws against a backend: a shipped one, your own, or a program in any language.

examples:
  purerf conform --backend sklearn
  purerf conform --backend xgboost-hist --quick
  purerf conform --backend adapter.py:adapter --law weights --examples 1000
  purerf conform -- ./my-trees --serve
"""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import purerf as rf
from purerf.api.parameters import positive
from purerf.cli.inputs import function_from
from purerf.cli.outputs import EXIT_STATUS, as_json
from purerf.cli.running import add_printing_options, progress_bar

if TYPE_CHECKING:
    from purerf.backends.adapter import Adapter, BackendFit
    from purerf.check.conformance.report import ConformReport, LawResult


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "program", nargs="*", metavar="COMMAND", help="a program that speaks the protocol, after --"
    )
    add("--backend", metavar="NAME", help="a shipped adapter, such as sklearn, or FILE.py:ADAPTER")
    add("--quick", action="store_true", help="keep to the small tables")
    add("--law", action="append", metavar="NAME", help="run only this law; may be repeated")
    add("--examples", type=int, default=100, metavar="N", help="cases for each law (default: 100)")
    add("--seed", type=int, default=0, metavar="N", help="which cases (default: 0)")
    add(
        "--timeout",
        type=float,
        default=10,
        metavar="SECONDS",
        help="for a small table (default: 10)",
    )
    add("--known", action="store_true", help="also show the tables of known deviations")
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf.check.conformance.conform import conform, every_law  # Only this command needs them.

    total = len(set(options.law or every_law()))
    with _backend(options) as backend, progress_bar(options, total, "law") as progress:
        report = conform(
            backend,
            laws=options.law,
            examples=options.examples,
            seed=options.seed,
            quick=options.quick,
            progress=progress,
        )
    if options.json:
        print(as_json(_report_as_data(report)), end="")
    else:
        known = [one.finding for one in report.results if one.status == "known" and options.known]
        print(*filter(None, known), report, sep="\n\n")
    return EXIT_STATUS[report.status]


@contextmanager
def _backend(options: Namespace) -> Iterator["Adapter | BackendFit"]:
    from purerf.backends.shipped import every_adapter, shipped_adapter
    from purerf.check.conformance import protocol

    if bool(options.program) == bool(options.backend):
        raise rf.ParameterError("give either --backend or, after --, a command")
    if options.program:
        with protocol.adapter_of(
            options.program, positive("--timeout", options.timeout, 1e6)
        ) as adapter:
            yield adapter
    elif options.backend in every_adapter():
        with warnings.catch_warnings(action="ignore"):  # Libraries find such tiny tables odd.
            yield shipped_adapter(options.backend)
    elif ":" in options.backend:
        yield function_from(*options.backend.rsplit(":", 1))
    else:
        raise rf.ParameterError(f"--backend is {', '.join(every_adapter())} or FILE.py:ADAPTER")


def _report_as_data(report: "ConformReport") -> dict[str, object]:
    return {
        "status": report.status,
        "ok": report.ok,
        "quick": report.quick,
        "largest": report.largest.known(),
        "unchecked": report.unchecked,
        "results": list(map(_as_data, report.results)),
    }


def _as_data(result: "LawResult") -> dict[str, object]:
    from purerf.check.conformance.protocol import as_json, parameters_as_json

    found: dict[str, object] = {"law": result.law, "status": result.status, "reason": result.reason}
    if (finding := result.finding) is None:
        return found
    case = as_json(finding.data) | {"parameters": parameters_as_json(finding.parameters)}
    return found | {
        "sentence": finding.sentence,
        "from": finding.onset and {finding.onset.dimension: finding.onset.size},
        "case": case,
        "expected": finding.expected,
        "given": finding.given,
    }
