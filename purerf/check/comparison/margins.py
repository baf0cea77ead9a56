"""What a comparison that found no fault could have missed, and whether that is too much to pass."""

from collections.abc import Sequence

from attrs import evolve

from purerf.check.comparison.mismatches import ComparisonReport
from purerf.check.comparison.quantity import Quantity, Trial, sample, usual_gap
from purerf.check.report import rounded_up
from purerf.tolerance import ERASING_ERROR, MATERIAL_ERROR


def with_margin(
    report: ComparisonReport,
    quantity: Quantity,
    trials: Sequence[Trial],
    tolerance: float | None,
    unit: str,
) -> ComparisonReport:
    """A report that passed, with what it could have missed in the number that `unit` names."""
    if not report.ok:
        return report
    if not any(trial.answer.numbers for trial in trials):  # Labels say nothing of probabilities.
        return _passed(report, 1.0, unit)
    if tolerance is not None:
        return _passed(report, tolerance, unit)
    right = [trial for trial in trials if quantity.is_right(trial)] if report.findings else trials
    largest, spread = max((trial.gap for trial in right), default=0.0), _spread(quantity, trials)
    material = MATERIAL_ERROR * spread
    is_erased = usual_gap(right) >= ERASING_ERROR * spread
    if is_erased or any(quantity.has_unexplained_error(trial, material) for trial in right):
        return evolve(report, unchecked=(too_coarse(max(largest, material), spread),))
    return _passed(report, max(largest, min(quantity.allowance(trials), material)), unit)


def _passed(report: ComparisonReport, could_miss: float, unit: str) -> ComparisonReport:
    return evolve(
        report,
        notes=(*report.notes, "Not covered: a split that only the backend has"),
        could_miss=could_miss,
        could_miss_in=f"{unit} that no accepted cause affects" if report.findings else unit,
    )


def _spread(quantity: Quantity, trials: Sequence[Trial]) -> float:
    """Probes gather where a model has many nodes, as around an outlier, so other rows count too."""
    others = [trial for trial in trials if trial.probe.tree < 0]
    return min(quantity.spread(sample(rows, 64)) for rows in (trials, others))


def too_coarse(error: float, spread: float) -> str:
    """Why a check is inconclusive if the error that it must allow is material."""
    return (
        f"whether differences of up to {rounded_up(error)} matter. Rounding could cause them, but"
        f" the typical spread is only {spread:.2g}; give a tolerance, or compute in doubles"
    )
