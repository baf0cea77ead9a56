"""Tell which failures have one symptom, so that each symptom is reported once.

One fault breaks many laws. A failure repeats another if it looks the same, and its shrunk case
needs everything that the other's needs, such as weights or a limit.
"""

from collections.abc import Collection, Iterator, Sequence

from purerf.check.conformance.report import ConformFinding
from purerf.check.conformance.subject import sizes_of

PLAIN_TREES = "greedy_growth"


def repeated(findings: Sequence[ConformFinding], built: Collection[str]) -> dict[str, str]:
    """For each law whose failure repeats that of another, words that name the other.

    The laws in `built` have tables that were built for one purpose, and that serve it only if
    plain trees are right.
    """
    reported: list[ConformFinding] = []
    repeats = {}
    plain_trees_are_wrong = any(finding.law == PLAIN_TREES for finding in findings)
    for finding in sorted(findings, key=_simplicity):
        if first := next((other for other in reported if _repeats(finding, other)), None):
            repeats[finding.law] = f"the same symptom as {first.law}"
        elif plain_trees_are_wrong and finding.law in built and not _depends_on_size(finding):
            repeats[finding.law] = f"it relies on {PLAIN_TREES}"
        else:
            reported.append(finding)
    return repeats


def _depends_on_size(finding: ConformFinding) -> bool:
    return finding.onset is not None and finding.onset.passes_below


def _simplicity(finding: ConformFinding) -> tuple[bool, int]:
    """Ladders keep their own order, in which batches and rows come first."""
    return (True, 0) if finding.onset else (False, len(set(_needs(finding))))


def _repeats(finding: ConformFinding, other: ConformFinding) -> bool:
    if not _depends_on_size(finding) or not _depends_on_size(other):
        is_alike = finding.symptom == other.symptom and not _depends_on_size(other)
        return is_alike and set(_needs(other)) <= set(_needs(finding))
    assert finding.onset
    assert other.onset
    sizes = sizes_of(finding.data, dict(finding.parameters)).known()
    sizes |= {"batch": sizes["rows"], finding.onset.dimension: finding.onset.size}
    # A fault may need a few more rows to show on another table.
    size, first = sizes.get(other.onset.dimension, 0), other.onset.size
    return first <= size <= first + 3 + first // 8


def _needs(finding: ConformFinding) -> Iterator[str]:
    """What a case has that the plainest table lacks."""
    data = finding.data
    cells = [cell for row in data.rows for cell in row]
    yield from finding.parameters.keys() - {"criterion"}
    if set(data.weights) != {1}:
        yield "weights"
    if None in cells:
        yield "missing values"
    if any(isinstance(cell, str) for cell in cells):
        yield "categories"
    numbers = [cell for cell in [*cells, *data.targets] if not isinstance(cell, str | None)]
    if not all(number in range(-20, 21) for number in numbers):
        yield f"the numbers of {finding.code}"
