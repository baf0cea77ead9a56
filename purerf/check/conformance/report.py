"""What a run of the laws found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from types import MappingProxyType
from typing import Literal, TypeAlias

from attrs import field, frozen

from purerf.api.settings import Settings
from purerf.backends.adapter import Sizes
from purerf.backends.replaying import is_weighted
from purerf.check.conformance.ladder import Onset
from purerf.check.report import Finding, Report, Status, labelled
from purerf.show.columns import aligned
from purerf.show.words import counted, printable
from purerf.spec.data import Dataset, Value

# A "known" law failed as the adapter said it would. A "fixed" one was said to, and did not.
Outcome: TypeAlias = Literal["passed", "failed", "inconclusive", "known", "fixed", "skipped"]

MOST_ROWS_SHOWN, MOST_COLUMNS_SHOWN = 12, 16


def _read_only(parameters: Settings) -> Settings:
    return MappingProxyType(dict(parameters))


@frozen(kw_only=True, repr=False)
class ConformFinding(Finding):
    """The smallest case found on which a backend breaks a law. Its code is the law's name."""

    data: Dataset
    parameters: Settings = field(converter=_read_only)
    expected: str
    given: str
    symptom: str
    """What the failure looks like. Failures are grouped by it."""
    onset: Onset | None = None
    """For a law of the ladder, the size at which it begins to fail."""
    seed: int = 0

    @property
    def law(self) -> str:
        return self.code

    @property
    def sentence(self) -> str:
        return self.reason

    def __repr__(self) -> str:
        answers = [("fails", str(self.onset))] if self.onset else []
        answers += [("with", self._keywords() or "the defaults")]
        answers += [("expected", self.expected), ("got", self.given)]
        body = "\n\n".join([self._table(), labelled(answers), self.test])
        return f"{self.law}: {self.sentence}\n\n{indent(body, '    ')}"

    def __str__(self) -> str:
        return repr(self)

    def _table(self) -> str:
        data, names = self.data, self.data.schema.names
        if len(data.rows) > MOST_ROWS_SHOWN or len(names) > MOST_COLUMNS_SHOWN:
            return (
                f"A table of {counted(len(data.rows), 'row')} and {counted(len(names), 'feature')}."
            )
        columns: list[Sequence[Value]] = [*zip(*data.rows), data.targets]
        header = [*map(printable, names), "target"]
        if is_weighted(data):
            columns, header = [*columns, data.weights], [*header, "weight"]
        return aligned([header, *(list(map(repr, row)) for row in zip(*columns))])

    def _keywords(self) -> str:
        return ", ".join(f"{name}={_source(value)}" for name, value in self.parameters.items())

    @property
    def test(self) -> str:
        """A test to paste, where `rf`, `check` and `adapter` are defined."""
        data, start = self.data, f"def test_{self.law}():\n    "
        if self.onset is not None:
            where = f"size={self.onset.size}, seed={self.seed}"
            return f"{start}check.obeys(adapter, {self.law!r}, {where})"
        arguments = [_source(data.rows), _source(data.targets)]
        if is_weighted(data):
            arguments.append(f"weights={_source(data.weights)}")
        declared = [at for at, one in enumerate(data.schema.features) if one.kind == "categorical"]
        if declared:
            arguments.append(f"categorical={declared}")
        call = ", ".join(filter(None, ["adapter", repr(self.law), "data", self._keywords()]))
        return f"{start}data = rf.{data.task}({', '.join(arguments)})\n    check.obeys({call})"


def _source(value: object) -> str:
    """Python for a value: tuples as lists, and keys and infinities as calls."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, bytes):
        return f"rf.{value!r}"
    return f"float('{value}')" if isinstance(value, float) and value - value != 0 else repr(value)


@frozen
class LawResult:
    """One law's outcome. `reason` explains any but a pass or a failure that is reported in full."""

    law: str
    status: Outcome
    reason: str = ""
    finding: ConformFinding | None = None
    largest: Sizes = field(factory=Sizes)
    """The largest sizes that the law tried."""


@frozen(kw_only=True, repr=False)
class ConformReport(Report[ConformFinding]):
    """Print it to read it. `findings` has one failure for each symptom that was not declared."""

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
        counts = Counter(result.status for result in self.results)
        return ", ".join(f"{count} {status}" for status, count in counts.most_common()) + "."

    def shown(self) -> Iterable[object]:
        return aligned(list(self._lines())), *self.findings

    def paragraphs(self) -> list[str]:
        """The headline comes last, as a test runner's does."""
        headline, *others = super().paragraphs()
        return [*others, headline]

    def _lines(self) -> Iterator[list[str]]:
        """The laws that were skipped for one reason take one line."""
        skipped = defaultdict(list)
        for result in self.results:
            if result.status == "skipped":
                skipped[result.reason].append(result.law)
            else:
                yield [result.status, result.law, result.reason.partition("\n")[0]]
        for reason, laws in skipped.items():
            yield ["skipped", laws[0] if len(laws) == 1 else f"{len(laws)} laws", reason]
