"""The kit's two files: one failure's requests, and a baseline of a backend's results.

Both keep each failing case, so that it is tried again whichever cases Hypothesis would now draw.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from purerf.api.parameters import one_of, whole
from purerf.check.case import Case
from purerf.check.conformance.ladder import Rung
from purerf.check.conformance.messages import HELLO, case_as_json, case_from, request_as_json
from purerf.check.conformance.report import ConformFinding, LawResult
from purerf.files.atomic import write_atomically
from purerf.files.models.strict_json import Document
from purerf.spec.support.errors import ParameterError


class Recorded(NamedTuple):
    """A law's entry in a baseline."""

    status: str
    reason: str
    case: Case | Rung | None
    is_a_crash: bool

    def foresees(self, result: LawResult) -> bool:
        """Whether a law fails as it did. A wrong answer does not excuse a crash."""
        crashes = result.finding is not None and result.finding.is_a_crash
        return result.status == self.status != "passed" and (self.is_a_crash or not crashes)


def write_requests(finding: ConformFinding, path: Path) -> None:
    """The lines that a program was sent. The greeting also has the case, for `read_failure`."""
    hello = HELLO | {"replay": {"law": finding.law, **_case_of(finding)}}
    requests = (request_as_json(finding.kind, request) for request in finding.requests)
    write_atomically(path, "".join(f"{json.dumps(line)}\n" for line in [hello, *requests]))


def read_failure(path: str | Path) -> tuple[str, Case | Rung]:
    """The law and the case in a file that `write_requests` wrote."""
    with _reading(path, "a saved failure") as text:
        saved = json.loads(text.strip().partition("\n")[0])["replay"]
        return str(saved["law"]), _case_from(saved)


def write_baseline(results: Sequence[LawResult], path: Path) -> None:
    """One line for each law that applies, so that a change reads well as a difference.

    The laws that have no result keep the lines that they had.
    """
    entries = {}
    if path.exists():
        with _reading(path, "a baseline") as text:
            entries = json.loads(text)["baseline"]
    entries |= {one.law: _entry(one) for one in results}
    kept = {law: one for law, one in entries.items() if one["status"] not in ("skipped", "known")}
    lines = ",\n".join(f"{json.dumps(law)}: {json.dumps(entry)}" for law, entry in kept.items())
    write_atomically(path, f'{{"baseline": {{\n{lines}\n}}}}\n')


def read_baseline(path: str | Path) -> Mapping[str, Recorded]:
    """Each law's entry."""
    with _reading(path, "a baseline") as text:
        return {
            law: Recorded(
                one_of("status", entry["status"], ("passed", "failed", "inconclusive")),
                str(entry.get("reason", "it is in the baseline")),
                _case_from(entry) if entry.keys() & {"case", "size"} else None,
                entry.get("crash") is True,
            )
            for law, entry in json.loads(text)["baseline"].items()
        }


def _entry(result: LawResult) -> dict[str, object]:
    entry: dict[str, object] = {"status": "passed" if result.status == "fixed" else result.status}
    if result.finding is None:
        return entry
    if result.finding.is_a_crash:
        entry["crash"] = True
    return entry | _case_of(result.finding)


def _case_of(finding: ConformFinding) -> dict[str, object]:
    if finding.onset:
        return {"size": finding.onset.size, "seed": finding.seed}
    return {"case": case_as_json(finding.case)}


def _case_from(saved: Document) -> Case | Rung:
    if "size" in saved:
        return Rung(whole("size", saved["size"], 1), whole("seed", saved["seed"], 0))
    return case_from(saved["case"])


@contextmanager
def _reading(path: str | Path, what: str) -> Iterator[str]:
    try:
        yield Path(path).read_text(encoding="utf-8-sig")
    except KeyError as name:
        raise ParameterError(f"{path} is not {what}: it lacks the field {name}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ParameterError(f"{path} is not {what}: {error}") from None
