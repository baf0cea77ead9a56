"""Run purerf's laws against a backend: a shipped one, your own, or a program in any language.

examples:
  purerf conform --backend sklearn
  purerf conform --backend adapter.py:adapter --law weights --examples 1000
  purerf conform -- ./my-trees --serve
"""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import purerf as rf
from purerf.api.parameters import positive
from purerf.cli.inputs import function_from
from purerf.cli.outputs import FAULT, as_json
from purerf.cli.running import add_printing_options, progress_bar

if TYPE_CHECKING:
    from purerf.check.kit.report import Result


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "program", nargs="*", metavar="COMMAND", help="a program that speaks the protocol, after --"
    )
    add("--backend", metavar="NAME", help="sklearn, xgboost, lightgbm, or FILE.py:ADAPTER")
    add("--law", action="append", metavar="NAME", help="run only this law; may be repeated")
    add("--examples", type=int, default=100, metavar="N", help="cases for each law (default: 100)")
    add("--seed", type=int, default=0, metavar="N", help="which cases (default: 0)")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for a reply (default: 10)")
    add("--known", action="store_true", help="also show the tables of known deviations")
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf.check.kit.conform import conform, every_law  # Only this command needs them.

    total = len(options.law or every_law())
    with _backend(options) as backend, progress_bar(options, total, "law") as progress:
        report = conform(
            backend,
            laws=options.law,
            examples=options.examples,
            seed=options.seed,
            progress=progress,
        )
    if options.json:
        print(as_json({"ok": report.ok, "results": list(map(_as_data, report.results))}), end="")
    else:
        known = [one.finding for one in report.results if one.status == "known" and options.known]
        print(*known, report, sep="\n\n")
    return 0 if report.ok else FAULT


@contextmanager
def _backend(options: Namespace) -> Iterator[Any]:
    from purerf.check.kit import process, shipped

    if bool(options.program) == bool(options.backend):
        raise rf.ParameterError("give either --backend or, after --, a command")
    if options.program:
        with process.adapter_of(
            options.program, positive("--timeout", options.timeout, 1e6)
        ) as adapter:
            yield adapter
    elif options.backend in shipped.ADAPTERS:
        with warnings.catch_warnings(action="ignore"):  # Libraries find such tiny tables odd.
            yield shipped.adapter_for(options.backend)
    elif ":" in options.backend:
        yield function_from(*options.backend.rsplit(":", 1))
    else:
        raise rf.ParameterError(f"--backend is {', '.join(shipped.ADAPTERS)} or FILE.py:ADAPTER")


def _as_data(result: "Result") -> dict[str, Any]:
    from purerf.check.kit.process import as_json, parameters_as_json

    found = {"law": result.law, "status": result.status, "reason": result.reason}
    if (finding := result.finding) is None:
        return found
    case = as_json(finding.data) | {"parameters": parameters_as_json(finding.parameters)}
    return found | {
        "sentence": finding.sentence,
        "case": case,
        "expected": finding.expected,
        "given": finding.given,
    }
