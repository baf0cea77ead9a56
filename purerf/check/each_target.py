"""Check several targets one at a time, so that a large one cannot hide an error in a small one."""

from collections.abc import Callable
from typing import Any, TypeVar

from attrs import evolve

from purerf.api.parameters import one_of
from purerf.api.targets import for_target
from purerf.check.arguments import Arguments
from purerf.check.report import Report
from purerf.spec.data import Label

AnyReport = TypeVar("AnyReport", bound=Report[Any])

_SEVERITY = {"passed": 0, "inconclusive": 1, "failed": 2}


def worst_of_targets(arguments: Arguments, check: Callable[[Arguments], AnyReport]) -> AnyReport:
    """The report on the target that fares worst. A plain model is simply checked."""
    names = arguments.models[0].schema.targets
    if not names:
        return check(arguments)
    reports = {name: check(for_named_target(arguments, name)) for name in names}

    def severity(name: str) -> tuple[int, bool, float]:
        report = reports[name]
        return _SEVERITY[report.status], bool(report.findings), report.could_miss or 0

    worst = max(names, key=severity)
    statuses = ", ".join(f"{name!r} {report.status}" for name, report in reports.items())
    note = f"Each target was checked by itself: {statuses}. This report is about {worst!r}"
    return evolve(reports[worst], notes=(*reports[worst].notes, note))


def for_named_target(arguments: Arguments, name: Label | None) -> Arguments:
    """The same arguments, with plain models of one target."""
    names = arguments.models[0].schema.targets
    position = names.index(one_of("label, which here names a target,", name, names))
    models = [for_target(model, position) for model in arguments.models]
    return evolve(arguments, models=models, target=(position, len(names)))
