"""Run the laws against a backend."""

from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import import_module
from typing import Any

from purerf.api import parameters as checks
from purerf.api.fit import fit_tree
from purerf.api.predict import predict
from purerf.api.workers import Progress
from purerf.check.kit.adapter import Adapter, Fit, SkipError, Subject
from purerf.check.kit.law import Law, Parameters, ViolationError
from purerf.check.kit.report import ConformReport, Finding, Result
from purerf.check.kit.shrinking import shrunk
from purerf.spec.data import Dataset
from purerf.spec.errors import ParameterError, UnsupportedError

EXAMPLES = 100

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
    from purerf.check.kit import ensemble_laws, exact_cases, tree_laws

    return {law.name: law for law in [*tree_laws.LAWS, *ensemble_laws.LAWS, *exact_cases.LAWS]}


def conform(
    backend: Adapter | Fit,
    *,
    laws: Collection[str] | None = None,
    examples: int = EXAMPLES,
    seed: int | None = 0,
    progress: Progress | None = None,
) -> ConformReport:
    """Does a backend obey the laws? It is an `Adapter`, or just a function like `fit_tree`.

    Each of `laws`, by default all, is tried on about `examples` cases. The same `seed` gives the
    same cases, and None gives new ones. `progress` counts the laws.

    >>> conform(rf.fit_tree, laws=["max_depth"], examples=10)
    passed  max_depth
    <BLANKLINE>
    OK: 1 passed.
    """
    adapter, results = _adapter(backend), []
    for law in every_law().values() if laws is None else map(_law, laws):
        results.append(_result(adapter, law, checks.whole("examples", examples, 1), seed))
        if progress:
            progress(1)
    return ConformReport(tuple(results))


def obeys(backend: Adapter | Fit, law: str, data: Dataset, **parameters: Any) -> None:
    """Check one law on one case, and raise an `AssertionError` if it is broken."""
    _law(law).check(_subject(_adapter(backend), _law(law)), data, parameters)


def as_pytest(
    backend: Adapter | Fit, *, examples: int = EXAMPLES, seed: int | None = 0
) -> Callable[..., None]:
    """One named test for each law: `test_laws = check.as_pytest(adapter)`."""
    pytest, adapter = import_module("pytest"), _adapter(backend)

    def test(law: str) -> None:
        result = _result(adapter, _law(law), examples, seed)
        if result.status in ("failed", "fixed"):
            pytest.fail(
                str(result.finding or f"it no longer fails: {result.reason}"), pytrace=False
            )
        if result.status != "passed":
            (pytest.skip if result.status == "skipped" else pytest.xfail)(result.reason)

    marked: Callable[..., None] = pytest.mark.parametrize("law", list(every_law()))(test)
    return marked


def shrink(backend: Adapter | Fit, data: Dataset, **parameters: Any) -> Finding | None:
    """Cut down a table of your own on which a backend's tree is wrong. None if it is not found so.

    A model is judged by an audit. A mere function is held to purerf's answers until the table is
    small, and then to those of every right tree, so a large table's fault can be lost to a tie.
    """
    from purerf.check.kit.tree_laws import expect_a_clean_audit

    law = _law("greedy_growth")
    subject = _subject(_adapter(backend), law)
    parameters = {"criterion": "gini" if data.schema.labels else "squared_error"} | parameters

    def check(_: Subject, table: Dataset, given: Parameters) -> None:
        fitted = subject.fit(table, **given)
        if fitted.model is not None:
            expect_a_clean_audit(fitted, table, given)
        elif len(table.rows) <= MOST_FOR_BRUTE_FORCE:
            law.check(subject, table, given)
        elif not _agrees(
            subject,
            table,
            fitted.predict(table.rows),
            predict(fit_tree(table, **given), table.rows),
        ):
            raise ViolationError("purerf's answers", "others")

    own = Law(law.name, law.sentence, check, law.cases)
    finding = _finding(subject, own, data, parameters)
    return finding if finding and finding.given != "others" else None


def _agrees(subject: Subject, data: Dataset, given: list[Any], expected: list[Any]) -> bool:
    from purerf.check.kit.tree_laws import closeness

    return all(map(closeness(subject, data), expected, given))


def _adapter(backend: Adapter | Fit) -> Adapter:
    if not isinstance(backend, Adapter) and not callable(backend):
        raise ParameterError(
            f"expected an Adapter or a fitting function, not a {type(backend).__name__}"
        )
    adapter = backend if isinstance(backend, Adapter) else Adapter(backend)
    for name, reason in adapter.known.items():
        if not str(reason or "").strip():
            raise ParameterError(f"the known deviation from {_law(name).name} needs a reason")
        _law(name)
    return adapter


def _law(name: str) -> Law:
    laws = every_law()
    return laws[checks.one_of("a law", name, laws)]


def _subject(adapter: Adapter, law: Law) -> Subject:
    function = {
        "tree": adapter.fit_tree,
        "forest": adapter.fit_forest,
        "boosting": adapter.fit_boosting,
    }[law.kind]
    if function is None:
        raise SkipError(f"it offers no {law.kind}")
    return Subject(function, adapter)


def _result(adapter: Adapter, law: Law, examples: int, seed: int | None) -> Result:
    try:
        finding = _search(_subject(adapter, law), law, examples, seed)
    except SkipError as reason:
        return Result(law.name, "skipped", str(reason))
    if law.name in adapter.known:
        return Result(law.name, "known" if finding else "fixed", adapter.known[law.name], finding)
    return Result(law.name, "failed" if finding else "passed", "", finding)


def _search(subject: Subject, law: Law, examples: int, seed: int | None) -> Finding | None:
    """Hypothesis finds a failure, and `shrunk` cuts it down, since it knows what a table is."""
    import hypothesis

    found: list[Finding | SkipError] = []

    def attempt(case: tuple[Dataset, Parameters]) -> None:
        try:
            found.extend([] if found else filter(None, [_finding(subject, law, *case)]))
        except SkipError as reason:
            found.append(reason)
        if found:
            raise _StopError

    options = hypothesis.settings(
        max_examples=max(1, round(examples * law.effort)),
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        deadline=None,
        database=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    test = options(hypothesis.given(law.cases(subject.adapter.supports))(attempt))
    with suppress(_StopError):
        (test if seed is None else hypothesis.seed(seed)(test))()
    if found and isinstance(found[0], SkipError):
        raise found[0]
    return found[0] if found and isinstance(found[0], Finding) else None


class _StopError(BaseException):
    """Not an `Exception`, so that Hypothesis lets it pass and does not try the case again."""


def _finding(subject: Subject, law: Law, data: Dataset, parameters: Parameters) -> Finding | None:
    errors: dict[Dataset, Exception] = {}

    def fails(table: Dataset) -> bool:
        """In the same way as at first, or shrinking would wander off to another fault."""
        try:
            law.check(subject, table, parameters)
        except SkipError:
            raise
        except Exception as error:
            errors[table] = error
            return type(error) is type(errors[data])
        return False

    if not fails(data):
        return None
    slow = isinstance(errors[data], TimeoutError)  # Each further try would cost another wait.
    smallest = shrunk(data, fails) if law.shrinks and not slow else data
    error = errors[smallest]
    answers = ("an answer", f"{type(error).__name__}: {error}")
    if isinstance(error, ViolationError):
        answers = str(error.expected), str(error.given)
    return Finding(law.name, law.sentence, smallest, parameters, *answers)
