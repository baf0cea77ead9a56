"""Fast prediction returns what `spec.models.output_of` defines."""

import gc
from math import inf, nextafter

from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from purerf.spec.models import output_of

import purerf as rf
from purerf.api import predict
from purerf.spec.tree import preorder
from tests import strategies as some


def assert_as_defined(model, rows):
    assert predict.outputs(model, rows) == [output_of(model, row) for row in rows]


@given(some.models(), st.data())
def test_walks(model, draws):
    assert_as_defined(model, draws.draw(some.new_rows(model.schema)))


@given(st.lists(st.tuples(*some.NUMBERS[1:5], st.booleans()), min_size=1, max_size=12), some.keys)
def test_bitsets_at_and_beside_every_threshold(table, key):
    data = rf.classification([row[:-1] for row in table], [row[-1] for row in table])
    forest = rf.fit_forest(data, key, n_estimators=40, voting="hard")
    assert predict.predictor_of(forest).bitsets
    questions = {
        node for tree in forest.trees for node in preorder(tree) if hasattr(node, "feature")
    }
    rows = [
        (*data.rows[0][: question.feature], value, *data.rows[-1][question.feature + 1 :])
        for question in questions
        for value in (question.threshold, nextafter(question.threshold, inf), None)
    ]
    assert_as_defined(forest, [*data.rows, *rows])


def test_a_prepared_model_is_not_kept_alive_or_mistaken_for_another():
    gc.collect()
    before = len(predict._predictors)
    for target in range(50):
        assert rf.predict(rf.fit_tree(rf.regression([[0]], [target])), [[0]]) == [target]
    assert len(predict._predictors) <= before


@given(some.models(), st.data())
def test_each_stage_is_the_model_cut_short(model, draws):
    rows = draws.draw(some.new_rows(model.schema))
    stages = list(predict.staged_outputs(model, rows))
    assert stages[-1] == predict.outputs(model, rows)
    for count, stage in enumerate(stages[:-1], 1):
        says = {"says": model.says[:count]} if isinstance(model, rf.AdaBoost) else {}
        trees = model.trees[: count * len(model.trees) // len(stages)]
        assert stage == [output_of(evolve(model, trees=trees, **says), row) for row in rows]
