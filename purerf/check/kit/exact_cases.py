"""The cases that each of `exact_laws` is tried on: rich in ties and extreme numbers, but within
what the backend supports."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Unpack

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import USUAL_CRITERIA, USUAL_LIMITS, Kind, Supports
from purerf.check import strategies as some
from purerf.check.kit import boosting_laws, newton_laws, option_laws
from purerf.check.kit import exact_laws as laws
from purerf.check.kit.ladder_tables import tasks_of
from purerf.check.kit.law import Case, Check, Drawn, Law, SkipError, law_of, need
from purerf.check.kit.tables import Cases
from purerf.spec.data import Dataset


def _numbers(supports: Supports) -> some.Kinds:
    if supports.inputs == "float64":
        return some.NUMBERS
    return [*some.NUMBERS[:3], st.floats(allow_nan=False, width=32)]


def _datasets(
    supports: Supports, categories: some.Kinds = some.CATEGORIES, **kinds: Unpack[some.TableOptions]
) -> st.SearchStrategy[Dataset]:
    need(tasks := list(tasks_of(supports)), "gini, entropy or squared_error")
    categories = categories if supports.categories else []
    kinds.setdefault("gaps", [False, False, bool(supports.missing)])
    if not supports.weights:
        kinds["weights"] = [st.just(1)]
    return some.datasets(tasks, [*_numbers(supports), *categories], **kinds)


def _options(supports: Supports, limits: Sequence[str] = USUAL_LIMITS) -> some.CaseOptions:
    return {
        "limits": [name for name in limits if name in supports.limits],
        "among": [name for name in USUAL_CRITERIA if name in supports.criteria],
    }


def _trees(
    limits: Sequence[str] = USUAL_LIMITS,
    categories: some.Kinds = some.CATEGORIES,
    **kinds: Unpack[some.TableOptions],
) -> Cases:
    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        return some.cases(_datasets(supports, categories, **kinds), **_options(supports, limits))

    return cases


def _weighted(cases: Cases) -> Cases:
    def checked(supports: Supports) -> st.SearchStrategy[Case]:
        need(supports.weights, "weights")
        return cases(supports)

    return checked


def _for_brute_force(supports: Supports) -> st.SearchStrategy[Case]:
    """It tries every subset of the categories, and multiplies out entropies."""
    trees = partial(_trees, USUAL_LIMITS[:3], some.CATEGORIES[:2], sizes=(1, 10))
    mild = trees(weights=some.MILD_WEIGHTS)(supports)
    harsh = trees()(supports)
    harsh = harsh.filter(lambda case: case.parameters["criterion"] != "entropy")

    def with_least_gain(case: Case, least: float) -> Case:
        if "key" in case.parameters or "min_impurity_decrease" not in supports.limits:
            return case
        return Case(case.data, case.parameters | {"min_impurity_decrease": least})

    return st.builds(with_least_gain, mild | harsh, st.sampled_from([0, 0, 1 / 64, 0.125, 0.5]))


def _corners(supports: Supports) -> st.SearchStrategy[Case]:
    need("max_depth" in supports.limits, "max_depth")
    values = st.one_of(*_numbers(supports))
    return st.one_of(
        [
            st.builds(Case, some.xor_corners(task, values), st.just({"criterion": name}))
            for task, name in tasks_of(supports).items()
        ]
    )


def _forests(supports: Supports) -> st.SearchStrategy[Case]:
    def is_supported(case: Case) -> bool:
        is_bagged = case.parameters.get("bootstrap", True)
        return supports.bootstrap in ("optional", "always" if is_bagged else "never")

    return some.forest_cases(_datasets(supports), **_options(supports)).filter(is_supported)


def _any_of(every: Sequence[Cases]) -> Cases:
    """The cases of whichever of some other laws apply to the backend."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        strategies = []
        for one in every:
            with suppress(SkipError):
                strategies.append(one(supports))
        need(strategies, "any of the options that this law is about")
        return st.one_of(strategies)

    return cases


def _cases_of(others: Sequence[Law]) -> Cases:
    return _any_of([law.trials.strategy for law in others if isinstance(law.trials, Drawn)])


def _without_exponentials(cases: Cases) -> Cases:
    """The last digits of `exp` and `log` differ between platforms."""
    losses = "squared_error", "absolute_error", "quantile", "huber"
    return lambda supports: cases(
        evolve(supports, losses=[loss for loss in losses if loss in supports.losses])
    )


def exact(check: Check, cases: Cases, kind: Kind = "tree", shrinks: bool = True) -> Law:
    """A law that applies only to a backend that claims to be identical."""

    def if_identical(supports: Supports) -> st.SearchStrategy[Case]:
        if not supports.identical:
            raise SkipError("it does not claim the specification's very models")
        return cases(supports)

    return law_of(check, Drawn(if_identical, shrinks=shrinks), kind)


_WHOLE_WEIGHTS = _trees(["max_depth", "min_impurity_decrease"], weights=[st.integers(1, 4)])
_ON_ANY_TREE: list[Callable[..., None]] = [
    laws.the_tree_is_the_specifications,
    laws.leaves_partition_the_rows,
    laws.leaves_are_rounded_once,
    laws.thresholds_lie_between_neighbours,
    laws.the_unseen_follows_the_weight,
    laws.monotone_transforms_keep_the_partition,
    laws.monotone_transforms_keep_every_answer,
    laws.row_order_is_ignored,
    laws.inputs_are_left_alone,
    laws.models_are_values,
]

LAWS = [
    *(exact(check, _trees()) for check in _ON_ANY_TREE),
    exact(laws.limits_are_respected, _for_brute_force),
    exact(laws.growth_stops_only_by_rule, _for_brute_force),
    exact(laws.no_legal_split_is_better, _for_brute_force),
    exact(laws.xor_corners_need_two_levels, _corners, shrinks=False),
    exact(laws.consistent_data_is_fitted_perfectly, _trees(limits=())),
    exact(laws.zero_weights_are_absent_rows, _weighted(_trees())),
    exact(laws.whole_weights_are_repeated_rows, _weighted(_WHOLE_WEIGHTS)),
    exact(laws.every_option_is_the_specifications, _cases_of(option_laws.LAWS)),
    exact(laws.the_rounds_are_the_specifications, _cases_of(boosting_laws.LAWS), "boosting"),
    exact(
        laws.the_newton_rounds_are_the_specifications,
        _without_exponentials(_cases_of(newton_laws.LAWS)),
        "newton_boosting",
    ),
    exact(laws.the_forest_is_the_specifications, _forests, "forest"),
    exact(laws.a_forest_starts_with_every_smaller_one, _forests, "forest"),
]
