"""Run the laws against a backend."""

from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from importlib import import_module
from os import urandom

from attrs import evolve

from purerf.api import parameters as checks
from purerf.api.fit import fit_tree
from purerf.api.predict import predict
from purerf.api.workers import Progress
from purerf.backends.adapter import Adapter, Fit, Sizes
from purerf.check.auditing.report import CODES
from purerf.check.kit.expectations import expect_a_clean_audit, expect_answers
from purerf.check.kit.law import Case, Drawn, Ladder, Law, Parameters, SkipError
from purerf.check.kit.report import ConformFinding, ConformReport, Outcome, Result
from purerf.check.kit.searching import Search
from purerf.check.kit.subject import Subject
from purerf.check.kit.symptoms import repeated
from purerf.check.report import checked_accept
from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from purerf.spec.support.errors import ParameterError, UnsupportedError

EXAMPLES = 100

# Brute force lists every right tree, which it can do for about so many rows.
MOST_FOR_BRUTE_FORCE = 10

_MODULES = (
    *(
        "tree_laws",
        "three_laws",
        "option_laws",
        "ensemble_laws",
        "draw_laws",
        "boosting_laws",
    ),
    *("newton_laws", "exact_cases", "ladder_laws", "ensemble_ladder_laws"),
)


def every_law() -> dict[str, Law]:
    """By name. They are loaded only now, so that audits and comparisons need no Hypothesis."""
    try:
        import_module("hypothesis")
    except ImportError:
        raise UnsupportedError(
            "the laws need Hypothesis: install purerf's `conform` extra"
        ) from None
    modules = [import_module(f"purerf.check.kit.{name}") for name in _MODULES]
    return {law.name: law for module in modules for law in module.LAWS}


def conform(
    backend: Adapter | Fit,
    *,
    laws: Collection[str] | None = None,
    examples: int = EXAMPLES,
    seed: int | None = 0,
    quick: bool = False,
    progress: Progress | None = None,
) -> ConformReport:
    """Does a backend obey the laws? It is an `Adapter`, or just a function like `fit_tree`.

    Each of `laws`, by default all, is tried on about `examples` small cases, or on a ladder of
    sizes. `quick` skips the ladders. The same `seed` gives the same cases, and None gives new
    ones. `progress` counts the laws.

    >>> from purerf import check, fit_tree
    >>> check.conform(fit_tree, laws=["max_depth"], examples=10).status
    'passed'
    """
    adapter, results = _adapter(backend), []
    chosen = every_law().values() if laws is None else list(map(_law, _listed(laws)))
    examples, seed = checks.whole("examples", examples, 1), _seed(seed)
    for law in chosen:
        results.append(_result(adapter, law, examples, seed, quick))
        if progress:
            progress(1)
    return _report(results, quick)


def obeys(
    backend: Adapter | Fit, law: str, data: Dataset | None = None, **parameters: object
) -> None:
    """Check one law on one case, and raise an `AssertionError` unless it holds.

    For a law of the ladder, `size=` and `seed=` name the case in place of a data set.
    """
    chosen = _law(law)
    subject = _subject(_adapter(backend), chosen)
    if data is None:
        if not isinstance(ladder := chosen.trials, Ladder):
            raise ParameterError(f"{law} is not a law of the ladder, so it needs a data set")
        size = checks.whole("size", parameters.get("size"), ladder.rungs[0])
        key = Key(_seed(parameters.get("seed", 0)))
        data, parameters = ladder.build(subject.supports, key, size)
    chosen.check(subject, data, parameters)


def as_pytest(
    backend: Adapter | Fit, *, examples: int = EXAMPLES, seed: int | None = 0, quick: bool = False
) -> Callable[..., None]:
    """One named test for each law: `test_laws = check.as_pytest(adapter)`."""
    pytest, adapter = import_module("pytest"), _adapter(backend)

    def test(law: str) -> None:
        result = _result(adapter, _law(law), examples, _seed(seed), quick)
        if result.status in ("failed", "fixed", "inconclusive"):
            pytest.fail(str(result.finding or f"{result.status}: {result.reason}"), pytrace=False)
        if result.status != "passed":
            (pytest.skip if result.status == "skipped" else pytest.xfail)(result.reason)

    marked: Callable[..., None] = pytest.mark.parametrize("law", list(every_law()))(test)
    return marked


def shrink(backend: Adapter | Fit, data: Dataset, **parameters: object) -> ConformFinding | None:
    """Cut down a table of your own on which a backend's tree is wrong. None if it is not found so.

    A model is judged by an audit. A mere function is held to purerf's answers until the table is
    small, and then to those of every right tree, so a large table's fault can be lost to a tie.
    """
    checks.check_dataset(data)
    law = _law("greedy_growth")

    def check(subject: Subject, table: Dataset, given: Parameters) -> None:
        fitted = subject.fit(table, **given)
        if fitted.model is not None:
            expect_a_clean_audit(fitted)
        elif len(table.rows) <= MOST_FOR_BRUTE_FORCE:
            law.check(subject, table, given)
        else:
            expect_answers(fitted, table.rows, predict(fit_tree(table, **given), table.rows))

    search = Search(_subject(_adapter(backend), law), evolve(law, check=check), seed=0)
    case = Case(data, {"criterion": "gini" if data.schema.labels else "squared_error"} | parameters)
    if (error := search.error_in(case)) is None:
        return None
    assert isinstance(law.trials, Drawn)
    finding = search.smallest(case, error, evolve(law.trials, droppable=()))
    may_be_a_tie = len(finding.data.rows) > MOST_FOR_BRUTE_FORCE and "for row" in finding.expected
    return None if may_be_a_tie else finding


def _adapter(backend: Adapter | Fit) -> Adapter:
    if not isinstance(backend, Adapter) and not callable(backend):
        raise ParameterError(
            f"expected an Adapter or a fitting function, not a {type(backend).__name__}"
        )
    adapter = backend if isinstance(backend, Adapter) else Adapter(backend)
    for name in adapter.known:
        _law(name)
    checked_accept(adapter.accept, CODES)
    return adapter


def _listed(laws: Collection[str]) -> list[str]:
    return [laws] if isinstance(laws, str) else list(dict.fromkeys(laws))


def _seed(seed: object) -> int:
    if seed is None:
        return int.from_bytes(urandom(4))
    return checks.whole("seed", seed, -(2**127)) % 2**128


def _law(name: str) -> Law:
    laws = every_law()
    if name not in laws:
        near = get_close_matches(str(name), laws, 1)
        hint = f"did you mean {near[0]!r}?" if near else "the manual lists them"
        raise ParameterError(f"there is no law {name!r}; {hint}")
    return laws[name]


def _subject(adapter: Adapter, law: Law) -> Subject:
    if adapter.fit_for(law.kind) is None:
        raise SkipError(f"it offers no {law.kind}")
    return Subject(evolve(adapter, accept={}) if law.name in adapter.known else adapter, law.kind)


def _result(adapter: Adapter, law: Law, examples: int, seed: int, quick: bool) -> Result:
    if quick and isinstance(law.trials, Ladder):
        return Result(law.name, "skipped", "the run is a quick one")
    try:
        search = Search(_subject(adapter, law), law, seed)
        finding = search.run(examples)
    except SkipError as why:
        return Result(law.name, "skipped", str(why))
    status: Outcome = "failed" if finding else "inconclusive" if search.doubt else "passed"
    reason = str(finding.onset or "") if finding else search.doubt
    if law.name in adapter.known:
        status, reason = "fixed" if status == "passed" else "known", adapter.known[law.name]
    return Result(law.name, status, reason, finding, Sizes(**search.subject.tried))


def _report(results: Sequence[Result], quick: bool) -> ConformReport:
    failures = [one.finding for one in results if one.finding and one.status == "failed"]
    built = [name for name, law in every_law().items() if not isinstance(law.trials, Drawn)]
    repeats = repeated(failures, built)
    unchecked = [
        f"{one.law}, since {one.reason}" for one in results if one.status == "inconclusive"
    ]
    if not any(result.status in ("passed", "failed") for result in results) and not unchecked:
        unchecked.append("anything, since no law both applies and passes; declare more support")
    return ConformReport(
        findings=tuple(finding for finding in failures if finding.law not in repeats),
        unchecked=tuple(unchecked),
        results=tuple(
            evolve(one, reason=repeats[one.law]) if one.law in repeats else one for one in results
        ),
        quick=quick,
    )
