"""What every check returns: its findings, the status that follows from them, and their text."""

from collections.abc import Iterable, Mapping
from textwrap import fill, indent
from typing import Generic, Literal, TypeAlias, TypeVar

from attrs import asdict, evolve, field, frozen

from purerf.show.words import printable
from purerf.spec.support.errors import ParameterError

Status: TypeAlias = Literal["passed", "failed", "inconclusive"]

WIDTH = 100

_ONLY_PRINTED = "aside", "details", "schema"

HEADLINES: Mapping[Status, str] = {
    "passed": "OK",
    "failed": "NOT OK",
    "inconclusive": "INCONCLUSIVE",
}


@frozen(kw_only=True)
class Finding:
    """One fault. Each check has a subclass that adds where the fault is and how to see it."""

    code: str
    """The kind of fault. Codes are listed in the manual, and do not change between releases."""
    reason: str
    """The fault, in a sentence."""
    certain: bool = True
    """False if the finding rests on an assumption, and so may be no fault at all."""
    accepted: str | None = None
    """The user's reason for letting this code through, if one was given."""
    aside: str = field(default="", eq=False, repr=False)
    """What is printed in parentheses after the reason, such as how many rows are affected."""
    details: tuple[tuple[str, str], ...] = field(default=(), eq=False, repr=False)
    """What is printed below the reason, as labels and texts."""

    def heading(self) -> str:
        sentence = self.reason[0].upper() + self.reason[1:].removesuffix(".")
        return f"{sentence} ({self.aside})." if self.aside else f"{sentence}."

    def __str__(self) -> str:
        details = [*self.details, ("code", self.code)]
        if self.accepted is not None:
            details.append(("accepted", printable(self.accepted)))
        return f"{self.heading()}\n{indent(labelled(details), '  ')}"


def labelled(details: Iterable[tuple[str, str]]) -> str:
    """Each text on its own lines, in a column beside its label."""
    return "\n".join(f"{label:<9}{indent(text, ' ' * 9).lstrip()}" for label, text in details)


AnyFinding = TypeVar("AnyFinding", bound=Finding)


@frozen(kw_only=True, repr=False)
class Report(Generic[AnyFinding]):
    """The result of a check. Print it to read it."""

    findings: tuple[AnyFinding, ...] = ()
    unchecked: tuple[str, ...] = ()
    """What could decide the verdict and is unknown, each with what the user can supply."""
    notes: tuple[str, ...] = ()
    """Remarks that do not decide the verdict, such as the inputs that were not covered."""
    could_miss: float | None = None
    """The largest error that a pass could have missed, or None if the check has no such bound."""
    could_miss_in: str = "a prediction"
    """The number that the error would be in, which gives its units."""

    @property
    def status(self) -> Status:
        """A certain fault fails. Otherwise any doubt makes the report inconclusive."""
        open_findings = [finding for finding in self.findings if finding.accepted is None]
        if any(finding.certain for finding in open_findings):
            return "failed"
        return "inconclusive" if open_findings or self.unchecked else "passed"

    @property
    def ok(self) -> bool:
        """Whether the status is "passed"."""
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.ok

    def summary(self) -> str:
        """What follows the headline."""
        raise NotImplementedError

    def shown(self) -> Iterable[object]:
        """The paragraphs between the summary and the remarks."""
        return self.findings

    def paragraphs(self) -> list[str]:
        remarks = [*(f"Not decided: {what}" for what in self.unchecked), *self.notes]
        if self.ok and self.could_miss:
            size = rounded_up(self.could_miss)
            remarks.append(f"It could have missed an error of up to {size} in {self.could_miss_in}")
        elif self.ok and self.could_miss == 0:
            remarks.append(f"It could have missed no error in {self.could_miss_in}")
        return [
            f"{HEADLINES[self.status]}: {self.summary()}",
            *map(str, self.shown()),
            "\n".join(fill(f"{remark}.", WIDTH) for remark in remarks),
        ]

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, self.paragraphs()))

    def as_data(self) -> dict[str, object]:
        """The report's fields and its status, without the text that is only for printing."""
        fields = asdict(self, filter=lambda field, _: field.name not in _ONLY_PRINTED)
        return {"ok": self.ok, "status": self.status, **fields}


def rounded_up(bound: float) -> str:
    """Two digits, and still a bound."""
    return f"{bound:.2g}" if float(f"{bound:.2g}") >= bound else f"{bound * 1.05:.2g}"


def checked_accept(accept: object, codes: Iterable[str]) -> Mapping[str, str]:
    """Check the `accept=` argument, which maps some of a check's codes to the user's reasons."""
    if accept is None:
        return {}
    if not isinstance(accept, Mapping):
        raise ParameterError(f"accept must be a dictionary of codes and reasons, not {accept!r}")
    known = sorted(codes)
    for code, reason in accept.items():
        if code not in known:
            raise ParameterError(f"no finding has the code {code!r}; use one of {', '.join(known)}")
        if not isinstance(reason, str) or not reason.strip():
            raise ParameterError(f"accepting {code!r} needs a reason in words, not {reason!r}")
    return dict(accept)


def with_accepted(
    findings: Iterable[AnyFinding], accept: Mapping[str, str]
) -> tuple[AnyFinding, ...]:
    """Mark the findings whose codes are accepted, and list the others first."""
    marked = [evolve(finding, accepted=accept.get(finding.code)) for finding in findings]
    return tuple(sorted(marked, key=lambda finding: finding.accepted is not None))
