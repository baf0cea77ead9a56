"""What a run of the laws found."""

from collections import Counter
from textwrap import indent
from typing import Any, Literal, TypeAlias

from attrs import frozen

from purerf.show.columns import aligned
from purerf.show.words import printable
from purerf.spec.data import Dataset

# A "known" law failed as the adapter said it would. A "fixed" one was said to, and did not.
Status: TypeAlias = Literal["passed", "failed", "known", "fixed", "skipped"]


@frozen(repr=False)
class Finding:
    """The smallest table found on which a backend breaks a law."""

    law: str
    sentence: str
    data: Dataset
    parameters: dict[str, Any]
    expected: str
    given: str

    def __repr__(self) -> str:
        data, weighted = self.data, set(self.data.weights) != {1}
        header = [*map(printable, data.schema.names), "target", *["weight"] * weighted]
        rows = [
            [*map(repr, row), repr(y), *[repr(w)] * weighted]
            for row, y, w in zip(data.rows, data.targets, data.weights)
        ]
        answers = [
            f"{name:<9}{indent(text, ' ' * 9).lstrip()}"
            for name, text in [
                ("with", self._keywords() or "the defaults"),
                ("expected", self.expected),
                ("got", self.given),
            ]
        ]
        body = "\n\n".join([aligned([header, *rows]), "\n".join(answers), self.test])
        return f"{self.law}: {self.sentence}\n\n{indent(body, '    ')}"

    def _keywords(self) -> str:
        return ", ".join(f"{name}={_source(value)}" for name, value in self.parameters.items())

    @property
    def test(self) -> str:
        """A test to paste, where `rf`, `check` and `adapter` are defined."""
        data, schema = self.data, self.data.schema
        arguments = [_source(data.rows), _source(data.targets)]
        arguments += [f"weights={_source(data.weights)}"] * (set(data.weights) != {1})
        declared = [at for at, one in enumerate(schema.features) if one.kind == "categorical"]
        arguments += [f"categorical={declared}"] * bool(declared)
        call = ", ".join(filter(None, ["adapter", repr(self.law), "data", self._keywords()]))
        body = [f"data = rf.{data.task}({', '.join(arguments)})", f"check.obeys({call})"]
        return "\n    ".join([f"def test_{self.law}():", *body])


def _source(value: Any) -> str:
    """Python for a value.

    >>> print(_source(((1, float("-inf")), (None, "a"))))
    [[1, float('-inf')], [None, 'a']]
    """
    if isinstance(value, tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, bytes):
        return f"rf.{value!r}"
    return f"float('{value}')" if isinstance(value, float) and value - value != 0 else repr(value)


@frozen
class Result:
    """One law's outcome, and for one that is skipped, known or fixed, the reason."""

    law: str
    status: Status
    reason: str = ""
    finding: Finding | None = None


@frozen(repr=False)
class ConformReport:
    """Print it to read it."""

    results: tuple[Result, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The failures that the adapter did not declare."""
        return tuple(one.finding for one in self.results if one.finding and one.status == "failed")

    @property
    def ok(self) -> bool:
        """Some law passed, none failed unexpectedly, and every known deviation is still one."""
        statuses = {one.status for one in self.results}
        return "passed" in statuses and not statuses & {"failed", "fixed"}

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        counts = Counter(one.status for one in self.results)
        tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        rows = [
            [one.status, one.law, one.reason] for one in self.results if one.status != "skipped"
        ]
        skipped: dict[str, list[str]] = {}
        for one in self.results:
            if one.status == "skipped":
                skipped.setdefault(one.reason, []).append(one.law)
        rows += [
            ["skipped", laws[0] if len(laws) == 1 else f"{len(laws)} laws", why]
            for why, laws in skipped.items()
        ]
        return "\n\n".join(
            [aligned(rows), *map(repr, self.findings), f"{'OK' if self.ok else 'NOT OK'}: {tally}."]
        )
