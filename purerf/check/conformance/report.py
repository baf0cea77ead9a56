"""What a run of the laws found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import inf
from textwrap import indent
from types import MappingProxyType
from typing import Literal, TypeAlias, get_args

from attrs import field, frozen

from purerf.api.settings import Settings
from purerf.backends.adapter import ModelKind, Sizes
from purerf.backends.replaying import is_weighted
from purerf.check.case import Case
from purerf.check.conformance.ladder import Onset
from purerf.check.conformance.subject import Request
from purerf.check.report import Finding, Report, Status, labelled
from purerf.show.columns import aligned
from purerf.show.words import counted, printable
from purerf.spec.data import Dataset, Row, Value

# A "known" law failed as the adapter said it would. A "fixed" one was said to, and did not.
Outcome: TypeAlias = Literal["passed", "failed", "inconclusive", "known", "fixed", "skipped"]

# When a user would meet a failure, with the worst first.
Harm: TypeAlias = Literal["on ordinary data", "under particular settings", "only at extreme values"]
HARMS: tuple[Harm, ...] = get_args(Harm)

TROUBLES: tuple[Outcome, ...] = "failed", "fixed", "inconclusive"

AN_ANSWER = "an answer"  # What was expected of a backend that gave none.

MOST_ROWS_SHOWN, MOST_COLUMNS_SHOWN = 12, 16


@frozen(kw_only=True, repr=False)
class ConformFinding(Finding):
    """The smallest case found on which a backend breaks a law. Its code is the law's name."""

    kind: ModelKind
    case: Case
    """What the law's check was given. It may have made other tables or keys from that."""
    requests: Sequence[Request]
    """Everything that the backend was sent for the case. The last one showed the failure."""
    expected: str
    given: str
    symptom: str
    """What the failure looks like. Failures are grouped by it, and by what their cases need."""
    needs: frozenset[str]
    harm: Harm
    onset: Onset | None = None
    """For a law of the ladder, the size at which it begins to fail."""
    seed: int = 0

    @property
    def data(self) -> Dataset:
        """The table of the last request."""
        return self.requests[-1].case.data

    @property
    def parameters(self) -> Settings:
        return MappingProxyType(self.requests[-1].case.parameters)

    @property
    def is_a_crash(self) -> bool:
        """Whether the backend gave no answer at all. A hang counts as a crash."""
        return self.expected == AN_ANSWER

    @property
    def law(self) -> str:
        return self.code

    @property
    def sentence(self) -> str:
        return self.reason

    def __repr__(self) -> str:
        answers = [("fails", str(self.onset))] if self.onset else []
        answers += [("with", _keywords(self.parameters) or "the defaults")]
        rows = tuple(self.requests[-1].predict)
        if rows != self.data.rows and sum(map(len, rows)) <= 2 * MOST_ROWS_SHOWN:
            answers += [("predict", _source(rows))]
        answers += [("expected", self.expected), ("got", self.given)]
        body = "\n\n".join([self._table(), labelled(answers), self.test])
        return f"{self.law}: {self.sentence}\n\n{indent(body, '    ')}"

    def __str__(self) -> str:
        return repr(self)

    def _table(self) -> str:
        data, names = self.data, self.data.schema.names
        columns: list[Sequence[Value]] = [*zip(*data.rows), data.targets]
        header = [*map(printable, names), "target"]
        if is_weighted(data):
            columns, header = [*columns, data.weights], [*header, "weight"]
        lines = list(zip(*columns))
        shown = _repeated_part(lines)
        if not shown or len(names) > MOST_COLUMNS_SHOWN:
            return f"A table of {counted(len(lines), 'row')} and {counted(len(names), 'feature')}."
        table = aligned([header, *(list(map(repr, line)) for line in shown)])
        times = len(lines) // len(shown)
        return table if times == 1 else f"{table}\nThese rows come {times} times over."

    @property
    def test(self) -> str:
        """A test to paste, where `rf`, `check` and `adapter` are defined."""
        (data, parameters), start = self.case, f"def test_{self.law}():\n    "
        if self.onset is not None:
            where = f"size={self.onset.size}, seed={self.seed}"
            return f"{start}check.obeys(adapter, {self.law!r}, {where})"
        arguments = [_source(data.rows), _source(data.targets)]
        if is_weighted(data):
            arguments.append(f"weights={_source(data.weights)}")
        declared = [at for at, one in enumerate(data.schema.features) if one.kind == "categorical"]
        if declared:
            arguments.append(f"categorical={declared}")
        call = ", ".join(filter(None, ["adapter", repr(self.law), "data", _keywords(parameters)]))
        return f"{start}data = rf.{data.task}({', '.join(arguments)})\n    check.obeys({call})"


def _repeated_part(rows: list[Row]) -> list[Row]:
    """All the rows if they are few, or else a few that they are copies of, or else none."""
    if len(rows) <= MOST_ROWS_SHOWN:
        return rows
    starts = (rows[:count] for count in range(1, MOST_ROWS_SHOWN + 1))
    return next((start for start in starts if start * (len(rows) // len(start)) == rows), [])


def _keywords(parameters: Settings) -> str:
    return ", ".join(f"{name}={_source(value)}" for name, value in parameters.items())


def _source(value: object) -> str:
    """Python for a value: tuples as lists, and keys and infinities as calls."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, bytes):
        return f"rf.{value!r}"
    return f"float('{value}')" if isinstance(value, float) and value - value != 0 else repr(value)


@frozen
class LawResult:
    """One law's outcome. `reason` explains it, unless that is a plain pass or a finding."""

    law: str
    status: Outcome
    reason: str = ""
    finding: ConformFinding | None = None
    largest: Sizes = field(factory=Sizes)
    """The largest sizes that the law tried."""
    is_repeat: bool = False
    """Whether its failure repeats one that is among the report's findings."""

    def cells(self) -> list[str]:
        return [self.status, self.law, self.reason and printable(self.reason.partition("\n")[0])]


@frozen(kw_only=True, repr=False)
class ConformReport(Report[ConformFinding]):
    """Print it to read it. `findings` has one failure for each symptom, in order of harm."""

    results: tuple[LawResult, ...]
    quick: bool = False
    """Whether the run kept to the small tables."""

    @property
    def status(self) -> Status:
        """A declared deviation that is no longer one fails the run too."""
        is_stale = any(result.status == "fixed" for result in self.results)
        return "failed" if is_stale else super().status

    @property
    def largest(self) -> Sizes:
        """The largest sizes that any law tried."""
        largest: Counter[str] = Counter()
        for result in self.results:
            largest |= Counter(result.largest.known())
        return Sizes(**largest)

    def summary(self) -> str:
        counts = Counter(result.status for result in self.results).most_common()
        counts.sort(key=lambda pair: _rank(pair[0]))
        return ", ".join(f"{count} {status}" for status, count in counts) + "."

    def shown(self) -> Iterable[object]:
        yield aligned(list(self._lines()))
        for harm, findings in groupby(self.findings, lambda finding: finding.harm):
            yield from (f"Wrong {harm}:", *findings)

    def paragraphs(self) -> list[str]:
        """The headline comes last, as a test runner's does."""
        headline, *others = super().paragraphs()
        return [*others, headline]

    def _lines(self) -> Iterator[list[str]]:
        """Failures come first. The laws that were skipped for one reason take one line."""
        places = {finding.law: place for place, finding in enumerate(self.findings)}
        skipped = defaultdict(list)
        for one in sorted(self.results, key=lambda r: (_rank(r.status), places.get(r.law, inf))):
            if one.status == "skipped":
                skipped[one.cells()[2]].append(one.law)
            else:
                yield one.cells()
        for reason, laws in skipped.items():
            yield ["skipped", laws[0] if len(laws) == 1 else f"{len(laws)} laws", reason]


def _rank(status: Outcome) -> int:
    return TROUBLES.index(status) if status in TROUBLES else len(TROUBLES)
