"""Run the laws against a backend."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from os import urandom
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from purerf.api import parameters as checks
from purerf.api.fit import fit_tree
from purerf.api.predict import predict
from purerf.api.workers import Progress, reporter, reporting
from purerf.backends.adapter import Adapter, BackendFit
from purerf.check.auditing.report import CODES
from purerf.check.case import Case, Parameters
from purerf.check.conformance.attempts import attempt, finding_of, smallest
from purerf.check.conformance.expectations import expect_a_clean_audit, expect_answers
from purerf.check.conformance.isolation import isolated
from purerf.check.conformance.ladder import Rung, size_text
from purerf.check.conformance.law import Drawn, Ladder, Law
from purerf.check.conformance.patience import TIMEOUT
from purerf.check.conformance.report import (
    HARMS,
    TROUBLES,
    ConformFinding,
    ConformReport,
    LawResult,
    Outcome,
)
from purerf.check.conformance.saved import Recorded, read_baseline, read_failure
from purerf.check.conformance.searching import LawSearch
from purerf.check.conformance.subject import Subject
from purerf.check.conformance.violations import SkipError
from purerf.check.report import checked_accept
from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from purerf.spec.support.errors import ParameterError, UnsupportedError
from purerf.tolerance import answer_error

EXAMPLES = 100
NOT_IN_A_QUICK_RUN = "the run is a quick one"
TIMEOUT_FOR_OWN_DATA = 600  # Nothing tells a slow fit of a user's table from a hang.

# Brute force lists every right tree, which it can do for about so many rows.
MOST_FOR_BRUTE_FORCE = 10


def every_law() -> dict[str, Law]:
    """By name. They are loaded only now, so that audits and comparisons need no Hypothesis."""
    try:
        import_module("hypothesis")
    except ImportError:
        raise UnsupportedError(
            "the laws need Hypothesis: install purerf's `conform` extra"
        ) from None
    from purerf.check.conformance.laws import LAWS

    return LAWS


def conform(
    backend: Adapter | BackendFit,
    *,
    laws: Collection[str] | None = None,
    examples: int = EXAMPLES,
    seed: int | None = 0,
    quick: bool = False,
    baseline: str | Path | None = None,
    timeout: float | None = TIMEOUT,
    progress: Progress | None = None,
    on_result: Callable[[LawResult], object] | None = None,
) -> ConformReport:
    """Does a backend obey the laws? It is an `Adapter`, or just a function like `fit_tree`.

    Each of `laws`, by default all, is tried on about `examples` small cases, or on a ladder of
    sizes. `quick` skips the ladders. The same `seed` gives the same cases, and None gives new
    ones. The failures in the file `baseline` are expected.

    The backend runs in a child process, and has `timeout` seconds for a small table. With None, it
    runs in this process. `progress` counts the laws, and `on_result` gets each one's result.

    >>> from purerf import check, fit_tree
    >>> check.conform(fit_tree, laws=["max_depth"], examples=10).status
    'passed'
    """
    chosen = every_law().values() if laws is None else _chosen(laws)
    options, results = _options(examples, seed, baseline, quick=quick), list[LawResult]()
    with _running(backend, timeout) as adapter:
        for law in reporting(chosen, progress):
            results.append(_result(adapter, law, options, _findings(results)))
            if on_result:
                on_result(results[-1])
    return _report(adapter, results, quick=quick)


def replay(backend: Adapter | BackendFit, path: str | Path, timeout: float | None) -> ConformReport:
    """Check the one case of a failure that was saved."""
    name, saved = read_failure(path)
    with _running(backend, timeout) as adapter:
        try:
            result = LawSearch(_for_law(adapter, _law(name)), _law(name)).result_for(saved)
        except SkipError as why:
            result = LawResult(name, "skipped", str(why))
    return _report(adapter, [result], quick=False)


def obeys(
    backend: Adapter | BackendFit, law: str, data: Dataset | None = None, **parameters: object
) -> None:
    """Check one law on one case, and raise an `AssertionError` unless it holds.

    For a law of the ladder, `size=` and `seed=` name the case in place of a data set. The backend
    runs in this process, where a debugger can follow it.
    """
    chosen = _law(law)
    subject = Subject(_for_law(_adapter(backend), chosen), chosen.kind)
    if data is None:
        if not isinstance(ladder := chosen.trials, Ladder):
            raise ParameterError(f"{law} is not a law of the ladder, so it needs a data set")
        size = checks.whole("size", parameters.get("size"), ladder.rungs[0])
        key = Key(_seed(parameters.get("seed", 0)))
        data, parameters = ladder.build(subject.supports, key, size)
    chosen.check(subject, data, parameters)


def as_pytest(
    backend: Adapter | BackendFit,
    *,
    examples: int = EXAMPLES,
    seed: int | None = 0,
    quick: bool = False,
    baseline: str | Path | None = None,
    timeout: float | None = TIMEOUT,
) -> Callable[..., None]:
    """One named test for each law: `test_laws = check.as_pytest(adapter)`."""
    pytest, checked = import_module("pytest"), _adapter(backend)

    def test(law: str) -> None:
        with _running(checked, timeout) as adapter:
            result = _result(adapter, _law(law), _options(examples, seed, baseline, quick=quick))
        if result.status in TROUBLES:
            pytest.fail(str(result.finding or f"{result.status}: {result.reason}"), pytrace=False)
        if result.status != "passed":
            (pytest.skip if result.status == "skipped" else pytest.xfail)(result.reason)

    marked: Callable[..., None] = pytest.mark.parametrize("law", list(every_law()))(test)
    return marked


def shrink(
    backend: Adapter | BackendFit,
    data: Dataset,
    *,
    progress: Progress | None = None,
    **parameters: object,
) -> ConformFinding | None:
    """Cut down a table of your own on which a backend's tree is wrong. None if it is not found so.

    A model is judged by an audit. A mere function is held to purerf's answers until the table is
    small, and then to those of every right tree, so a large table's fault can be lost to a tie.
    `progress` counts the tables that have been tried.
    """
    checks.check_dataset(data)
    law, report = _law("greedy_growth"), reporter(progress)

    def check(subject: Subject, table: Dataset, given: Parameters) -> None:
        report(1)
        reply = subject.fit(table, **given)
        if reply.model is not None:
            expect_a_clean_audit(reply)
        elif len(table.rows) <= MOST_FOR_BRUTE_FORCE:
            law.check(subject, table, given)
        else:
            expect_answers(reply, table.rows, predict(fit_tree(table, **given), table.rows))

    criterion = "gini" if data.schema.labels else "squared_error"
    assert isinstance(law.trials, Drawn)
    with _running(backend, TIMEOUT_FOR_OWN_DATA) as adapter:
        run = partial(attempt, _for_law(adapter, law), evolve(law, check=check))
        first = run(Case(data, {"criterion": criterion} | parameters))
        if not first.has_failed:
            return None
        finding = finding_of(law, smallest(run, first, evolve(law.trials, droppable=())), seed=0)
    may_be_a_tie = len(finding.data.rows) > MOST_FOR_BRUTE_FORCE and "for row" in finding.expected
    return None if may_be_a_tie else finding


def _adapter(backend: Adapter | BackendFit) -> Adapter:
    if not isinstance(backend, Adapter) and not callable(backend):
        raise ParameterError(
            f"expected an Adapter or a fitting function, not a {type(backend).__name__}"
        )
    adapter = backend if isinstance(backend, Adapter) else Adapter(backend)
    checked_accept(adapter.accept, CODES)
    return evolve(adapter, known={_law(name).name: why for name, why in adapter.known.items()})


def _running(backend: Adapter | BackendFit, timeout: object) -> AbstractContextManager[Adapter]:
    seconds = None if timeout is None else checks.positive("timeout", timeout, 1e6)
    return isolated(_adapter(backend), seconds)


class _Options(NamedTuple):
    examples: int
    seed: int
    quick: bool
    baseline: Mapping[str, Recorded]


def _options(
    examples: object, seed: object, baseline: str | Path | None, *, quick: bool
) -> _Options:
    recorded = {} if baseline is None else read_baseline(baseline)
    by_law = {_law(name).name: entry for name, entry in recorded.items()}
    return _Options(checks.whole("examples", examples, 1), _seed(seed), quick, by_law)


def _chosen(names: Collection[str]) -> list[Law]:
    laws = map(_law, [names] if isinstance(names, str) else names)
    return list({law.name: law for law in laws}.values())


def _seed(seed: object) -> int:
    if seed is None:
        return int.from_bytes(urandom(4))
    return checks.whole("seed", seed, -(2**127)) % 2**128


def _law(name: str) -> Law:
    laws = every_law()
    from purerf.check.conformance.laws import COROLLARIES

    if (name := COROLLARIES.get(name, name)) not in laws:
        near = get_close_matches(str(name), laws, 1)
        hint = f"did you mean {near[0]!r}?" if near else "the manual lists them"
        raise ParameterError(f"there is no law {name!r}; {hint}")
    return laws[name]


def _for_law(adapter: Adapter, law: Law) -> Adapter:
    """A law that is known to fail gets every case, even those with accepted deviations."""
    if adapter.fit_for(law.kind) is None:
        raise SkipError(f"it offers no {law.kind}")
    return evolve(adapter, accept={}) if law.name in adapter.known else adapter


def _result(
    adapter: Adapter, law: Law, options: _Options, earlier: Sequence[ConformFinding] = ()
) -> LawResult:
    if options.quick and isinstance(law.trials, Ladder):
        return LawResult(law.name, "skipped", NOT_IN_A_QUICK_RUN)
    recorded, why_known = options.baseline.get(law.name), adapter.known.get(law.name)
    try:
        search = LawSearch(_for_law(adapter, law), law, () if why_known else earlier)
        result = _searched(search, options, recorded and recorded.case)
    except SkipError as why:
        if recorded is None:
            return LawResult(law.name, "skipped", str(why))
        return LawResult(law.name, "inconclusive", f"it ran in the baseline, but now {why}")
    if recorded and recorded.foresees(result):
        why_known = recorded.reason
    elif recorded and recorded.status != "passed" and result.status == "passed":
        why_known = "it did not pass in the baseline, so write that again"
    if why_known is None:
        return result
    status: Outcome = "fixed" if result.status == "passed" else "known"
    return evolve(result, status=status, reason=why_known, is_repeat=False)


def _searched(search: LawSearch, options: _Options, saved: Case | Rung | None) -> LawResult:
    """The case that failed in the baseline goes first."""
    with suppress(SkipError):
        if saved is not None and (result := search.result_for(saved)).status == "failed":
            return result
    return search.result(options.examples, options.seed)


def _findings(results: Sequence[LawResult]) -> list[ConformFinding]:
    failed = (one for one in results if one.status == "failed" and not one.is_repeat)
    return [one.finding for one in failed if one.finding]


def _report(adapter: Adapter, results: Sequence[LawResult], *, quick: bool) -> ConformReport:
    unchecked = [
        f"{one.law}, since {one.reason}" for one in results if one.status == "inconclusive"
    ]
    if not any(result.status in ("passed", "failed") for result in results) and not unchecked:
        is_known = any(result.status == "known" for result in results)
        advice = "run laws that are not known to fail" if is_known else "declare more support"
        unchecked.append(f"anything, since no law both applies and passes; {advice}")
    report = ConformReport(
        findings=tuple(sorted(_findings(results), key=lambda one: HARMS.index(one.harm))),
        unchecked=tuple(unchecked),
        results=tuple(results),
        quick=quick,
    )
    rows, trees = report.largest.rows or 1, report.largest.trees or 1
    return evolve(
        report,
        notes=tuple(_notes(report)),
        could_miss=answer_error(adapter.supports.outputs, rows, trees, largest_target=1),
        could_miss_in="a predicted number, for each unit of its table's largest target",
    )


def _notes(report: ConformReport) -> Iterator[str]:
    if sizes := [size_text(*size) for size in report.largest.known().items()]:
        yield f"The largest cases had {', '.join(sizes)}"
    if report.quick:
        yield "This quick run kept to the small tables, so it cannot find faults of size"
