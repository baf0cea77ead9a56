"""The cases that each of `exact_laws` is tried on."""

from typing import Any

from hypothesis import strategies as st

from purerf.api.datasets import classification
from purerf.check import strategies as some
from purerf.check.kit import exact_laws as laws
from purerf.check.kit.adapter import SkipError, Supports
from purerf.check.kit.law import Check, Law, law_of


@st.composite
def _for_brute_force(draw: st.DrawFn) -> some.Case:
    """It tries every subset of the categories, and multiplies out entropies."""
    mild = draw(st.booleans())
    weights = some.MILD_WEIGHTS if mild else some.ANY_WEIGHTS
    tables = some.datasets(
        values=[*some.NUMBERS, *some.CATEGORIES[:2]], weights=weights, sizes=(1, 10)
    )
    data, parameters = draw(
        some.cases(tables, ["max_depth", "min_samples_split", "min_samples_leaf"])
    )
    if not mild and parameters["criterion"] == "entropy":
        parameters["criterion"] = "gini"
    if "key" not in parameters:
        parameters["min_impurity_decrease"] = draw(st.sampled_from([0, 0, 1 / 64, 0.125, 0.5]))
    return data, parameters


@st.composite
def _corners(draw: st.DrawFn) -> some.Case:
    pairs = st.lists(st.one_of(*some.NUMBERS), min_size=2, max_size=2, unique=True)
    across, down = draw(pairs), draw(pairs)
    corners = [((across[i], down[j]), i ^ j) for i in (0, 1) for j in (0, 1)]
    rows, labels = zip(*[corner for corner in corners for _ in range(draw(st.integers(1, 5)))])
    return classification(rows, labels), {"criterion": draw(st.sampled_from(["gini", "entropy"]))}


def _exact(check: Check, strategy: st.SearchStrategy[some.Case], **more: Any) -> Law:
    def cases(supports: Supports) -> st.SearchStrategy[some.Case]:
        if not supports.identical:
            raise SkipError("it does not claim the specification's very models")
        return strategy

    return law_of(check, cases, **more)


_WHOLE_WEIGHTS = some.cases(
    some.datasets(weights=[st.integers(1, 4)]), ["max_depth", "min_impurity_decrease"]
)
_ON_ANY_TREE = [
    laws.the_tree_is_the_specifications,
    laws.one_more_node_than_edges,
    laws.leaves_partition_the_rows,
    laws.leaves_are_rounded_once,
    laws.thresholds_lie_between_neighbours,
    laws.the_unseen_follows_the_weight,
    laws.monotone_transforms_keep_the_partition,
    laws.monotone_transforms_keep_every_answer,
    laws.row_order_is_ignored,
    laws.zero_weights_are_absent_rows,
    laws.inputs_are_left_alone,
    laws.models_are_values,
]

LAWS = [
    *(_exact(check, some.cases()) for check in _ON_ANY_TREE),
    _exact(laws.limits_are_respected, _for_brute_force()),
    _exact(laws.growth_stops_only_by_rule, _for_brute_force()),
    _exact(laws.no_legal_split_is_better, _for_brute_force()),
    _exact(laws.xor_corners_need_two_levels, _corners(), shrinks=False),
    _exact(laws.consistent_data_is_fitted_perfectly, some.cases(limits=())),
    _exact(laws.whole_weights_are_repeated_rows, _WHOLE_WEIGHTS),
    _exact(laws.the_forest_is_the_specifications, some.forest_cases(), kind="forest"),
    _exact(laws.a_forest_starts_with_every_smaller_one, some.forest_cases(), kind="forest"),
]
