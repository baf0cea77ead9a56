"""Tell how much harm a failure does, and whether it repeats another.

Both follow from what its shrunk case still needs, such as weights or a limit. One fault breaks many
laws, and each of those failures shrinks to a case that needs the same.
"""

from collections.abc import Iterator, Sequence

from purerf.backends.adapter import USUAL_CRITERIA
from purerf.check.case import Case
from purerf.check.conformance.law import EXTREMES, Drawn, Law
from purerf.check.conformance.report import ConformFinding, Harm
from purerf.check.conformance.subject import sizes_of

PLAIN_TREES = "greedy_growth"

# Cases have these whatever their law is about.
_USUAL_PARAMETERS = {"key", "n_estimators", "max_features", "bootstrap", "learning_rate", "batch"}
_USUAL_VALUES = 0, *USUAL_CRITERIA
_ORDINARY = {"missing values", "categories", "loss=log_loss"}

# The checks that name these symptoms have made sense of the backend's trees.
_OF_CHANCE = "bags", "draws", "seeds"


def needs_of(law: Law, case: Case) -> frozenset[str]:
    """What a case has that the plainest one lacks."""
    return frozenset([*_settings(law, case), *_difficulties(law, case)])


def _settings(law: Law, case: Case) -> Iterator[str]:
    for name, value in case.parameters.items():
        # A tree with no limit on its depth would make up for a poor split.
        only_shows_it = name == "max_depth" and not law.name.endswith(name)
        if name not in _USUAL_PARAMETERS and value not in _USUAL_VALUES and not only_shows_it:
            yield f"{name}={value}" if name in ("criterion", "loss") else name
    if set(case.data.weights) != {1}:
        yield "weights"


def _difficulties(law: Law, case: Case) -> Iterator[str]:
    cells = [cell for row in case.data.rows for cell in row]
    if None in cells:
        yield "missing values"
    if any(isinstance(cell, str) for cell in cells):
        yield "categories"
    if law.family == EXTREMES:
        numbers = [one for one in [*cells, *case.data.targets] if not isinstance(one, str | None)]
        has_empty_column = any(set(values) == {None} for values in zip(*case.data.rows))
        if has_empty_column or not all(number in range(-20, 21) for number in numbers):
            yield law.name


def harm_of(law: Law, needs: frozenset[str]) -> Harm:
    """When a user would meet a failure."""
    if law.name in needs and law.family == EXTREMES:
        return "only at extreme values"
    return "on ordinary data" if needs <= _ORDINARY else "under particular settings"


def repeated(law: Law, finding: ConformFinding, earlier: Sequence[ConformFinding]) -> str:
    """If a failure repeats an earlier one, words that name that one."""
    for other in earlier:
        if _repeats(finding, other):
            return f"the same symptom as {other.law}"
    if PLAIN_TREES in (one.law for one in earlier) and not _has_its_own_cause(law, finding):
        return f"it relies on {PLAIN_TREES}"
    return ""


def _has_its_own_cause(law: Law, finding: ConformFinding) -> bool:
    """A table that was built for one purpose serves it only if plain trees are right."""
    if finding.symptom.startswith(_OF_CHANCE) or _depends_on_size(finding):
        return True
    is_shrunk = isinstance(law.trials, Drawn) and law.trials.shrinks
    is_no_longer_extreme = law.family == EXTREMES and not finding.needs
    return is_shrunk and not is_no_longer_extreme


def _depends_on_size(finding: ConformFinding) -> bool:
    return finding.onset is not None and finding.onset.passes_below


def _repeats(finding: ConformFinding, other: ConformFinding) -> bool:
    if _depends_on_size(other):
        return _depends_on_size(finding) and _begins_with(finding, other)
    begins_at_a_size = (
        _depends_on_size(finding) and finding.onset and not finding.onset.passes_again
    )
    if begins_at_a_size or other.kind not in ("tree", finding.kind):
        return False
    if finding.symptom != other.symptom:
        # A wrong split may show in the answers of one table, and only in the audit of another.
        return bool(other.needs) and other.needs <= finding.needs and _are_small(finding, other)
    # Every case has what a plain one needs, so that says nothing about its cause.
    return other.needs <= finding.needs if other.needs else not finding.needs


def _are_small(*findings: ConformFinding) -> bool:
    """Whether they are wrong answers on tables that were shrunk."""
    return all(len(one.data.rows) <= 8 and not one.is_a_crash for one in findings)


def _begins_with(finding: ConformFinding, other: ConformFinding) -> bool:
    assert finding.onset
    assert other.onset
    sizes = sizes_of(finding.data, dict(finding.parameters)).known()
    sizes |= {"batch": sizes["rows"], finding.onset.dimension: finding.onset.size}
    # A fault may need a few more rows to show on another table.
    size, first = sizes.get(other.onset.dimension, 0), other.onset.size
    return first <= size <= first + 3 + first // 8
