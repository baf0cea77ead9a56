"""The cases for a backend that claims to be identical: rich in ties and extreme numbers."""

from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import USUAL_CRITERIA, USUAL_LIMITS, Supports
from purerf.check import strategies as some
from purerf.check.case import Case
from purerf.check.conformance.ladder_tables import tasks_of
from purerf.check.conformance.law import Drawn, Law
from purerf.check.conformance.small_tables import CaseMaker
from purerf.check.conformance.violations import SkipError, need
from purerf.spec.data import Dataset

_WITHOUT_LINK = "squared_error", "absolute_error", "quantile", "huber"


def _datasets(supports: Supports) -> st.SearchStrategy[Dataset]:
    need(tasks := list(tasks_of(supports)), "gini, entropy or squared_error")
    numbers = some.NUMBERS
    if supports.inputs == "float32":
        numbers = [*numbers[:3], st.floats(allow_nan=False, width=32)]
    return some.datasets(
        tasks,
        [*numbers, *some.CATEGORIES] if supports.categories else numbers,
        weights=some.ANY_WEIGHTS if supports.weights else [st.just(1)],
        gaps=[False, False, bool(supports.missing)],
    )


def _options(supports: Supports) -> some.CaseOptions:
    return {
        "limits": [name for name in USUAL_LIMITS if name in supports.limits],
        "among": [name for name in USUAL_CRITERIA if name in supports.criteria],
    }


def trees(supports: Supports) -> st.SearchStrategy[Case]:
    """Trees with any of the usual limits, and perhaps with a key."""
    return some.cases(_datasets(supports), **_options(supports))


def forests(supports: Supports) -> st.SearchStrategy[Case]:
    """Forests of those trees."""

    def is_supported(case: Case) -> bool:
        is_bagged = case.parameters.get("bootstrap", True)
        return supports.bootstrap in ("optional", "always" if is_bagged else "never")

    return some.forest_cases(_datasets(supports), **_options(supports)).filter(is_supported)


def cases_of(laws: Sequence[Law]) -> CaseMaker:
    """The cases of whichever of some other laws apply to the backend.

    Losses with a link are left out, since the last digits of `exp` differ between platforms.
    """

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        exact = [loss for loss in supports.losses if loss in _WITHOUT_LINK]
        strategies = []
        for law in laws:
            assert isinstance(law.trials, Drawn)
            with suppress(SkipError):
                strategies.append(law.trials.strategy(evolve(supports, losses=exact)))
        need(strategies, "any of the options that this law is about")
        return st.one_of(strategies)

    return cases


def if_identical(cases: CaseMaker) -> CaseMaker:
    """The same cases, for a backend that claims to be identical."""

    def checked(supports: Supports) -> st.SearchStrategy[Case]:
        if not supports.identical:
            raise SkipError("it does not claim the specification's very models")
        return cases(supports)

    return checked
