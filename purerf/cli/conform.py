"""Run purerf's laws against a backend: a shipped one, your own, or a program in any language.

examples:
  purerf conform --backend sklearn
  purerf conform --backend adapter.py:adapter --law weights --examples 1000
  purerf conform -- ./my-trees --serve
  purerf conform --replay purerf-failures/weights.jsonl -- ./my-trees --serve
  purerf conform --write-baseline baseline.json -- ./my-trees --serve
"""

import shlex
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import purerf as rf
from purerf.api.parameters import positive
from purerf.cli.inputs import InputPath, function_from
from purerf.cli.outputs import EXIT_STATUS, as_json
from purerf.cli.running import add_printing_options, print_above_bar, progress_bar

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
    add(
        "--failures",
        type=Path,
        default=Path("purerf-failures"),
        metavar="FOLDER",
        help="where each failure's requests are saved (default: purerf-failures)",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--replay", type=InputPath, metavar="FILE", help="check only the case of a saved failure")
    add("--baseline", type=InputPath, metavar="FILE", help="expect the failures in this file")
    add("--write-baseline", type=Path, metavar="PATH", help="write today's results to this file")
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf.check.conformance import saved  # Only this command needs the kit.
    from purerf.check.conformance.conform import NOT_IN_A_QUICK_RUN

    if options.write_baseline:
        _check_baseline(options.write_baseline)
    report = _report(options)
    if options.json:
        print(as_json(_report_as_data(report)), end="")
    else:
        print(*_paragraphs(options, report), sep="\n\n")
    for finding in (one.finding for one in report.results if one.status == "failed"):
        if finding and not options.replay:
            options.failures.mkdir(parents=True, exist_ok=True)
            saved.write_requests(finding, _path_for(options, finding.law))
    if not options.write_baseline:
        return EXIT_STATUS[report.status]
    tried = [one for one in report.results if one.reason != NOT_IN_A_QUICK_RUN]
    saved.write_baseline(tried, options.write_baseline)
    print(f"Wrote {options.write_baseline}. Pass it as --baseline.", file=sys.stderr)
    return 0


def _check_baseline(path: Path) -> None:
    """Before the long run, find out that its result has a place, and replaces no other file."""
    from purerf.check.conformance.saved import read_baseline

    if path.exists():
        read_baseline(path)
    elif not path.resolve().parent.is_dir():
        raise rf.ParameterError(f"cannot write {path}: its folder is missing")


def _report(options: Namespace) -> "ConformReport":
    from purerf.check.conformance.conform import conform, every_law, replay

    timeout = None if options.program else options.timeout  # A program keeps its own time.
    with _backend(options) as backend:
        if options.replay:
            return replay(backend, options.replay, timeout)
        with progress_bar(options, len(set(options.law or every_law())), "law") as progress:
            return conform(
                backend,
                laws=options.law,
                examples=options.examples,
                seed=options.seed,
                quick=options.quick,
                baseline=options.baseline,
                timeout=timeout,
                progress=progress,
                on_result=None if options.quiet else _print_result,
            )


def _print_result(result: "LawResult") -> None:
    if result.status != "skipped":
        status, law, reason = result.cells()
        print_above_bar(f"{status:<12}  {law}  {reason}".rstrip())


def _paragraphs(options: Namespace, report: "ConformReport") -> Iterator[object]:
    if options.known:
        yield from (one.finding for one in report.results if one.status == "known" and one.finding)
    *others, headline = filter(None, report.paragraphs())
    yield from others
    if report.findings and not options.replay:
        backend = ["--", *options.program] if options.program else ["--backend", options.backend]
        path = str(_path_for(options, report.findings[0].law))
        command = shlex.join(["purerf", "conform", "--replay", path, *backend])
        yield f"Each failure's requests are saved in {options.failures}. To replay one:\n{command}"
    yield headline


def _path_for(options: Namespace, law: str) -> Path:
    return Path(options.failures, f"{law}.jsonl")


@contextmanager
def _backend(options: Namespace) -> Iterator["Adapter | BackendFit"]:
    from purerf.backends.shipped import every_adapter, shipped_adapter
    from purerf.check.conformance.protocol import adapter_of

    timeout = positive("--timeout", options.timeout, 1e6)
    if bool(options.program) == bool(options.backend):
        raise rf.ParameterError("give either --backend or, after --, a command")
    if options.program:
        with adapter_of(options.program, timeout) as adapter:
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
        "findings": [finding.law for finding in report.findings],
        "results": list(map(_as_data, report.results)),
    }


def _as_data(result: "LawResult") -> dict[str, object]:
    from purerf.check.conformance.messages import case_as_json, rows_as_json

    found: dict[str, object] = {"law": result.law, "status": result.status, "reason": result.reason}
    if (finding := result.finding) is None:
        return found
    case, predict = finding.requests[-1]
    return found | {
        "sentence": finding.sentence,
        "harm": finding.harm,
        "from": finding.onset and {finding.onset.dimension: finding.onset.size},
        "case": case_as_json(case) | {"predict": rows_as_json(predict)},
        "expected": finding.expected,
        "given": finding.given,
    }
