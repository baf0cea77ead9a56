"""Fast prediction returns what `output_of` defines, by each of its methods."""

import gc
from itertools import chain
from math import inf, isfinite, nextafter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.api import predict
from purerf.fast.predicting import predictor
from purerf.spec.complete_models.model import first_rounds, output_of
from purerf.spec.tree import preorder
from tests import strategies as some
from tests.check import handmade


def assert_as_defined(model, rows):
    assert predict.unchecked_outputs(model, rows) == [output_of(model, row) for row in rows]
    if all(map(isfinite, chain(*predict.unchecked_outputs(model, rows)))):
        assert predict.outputs(model, rows) == predict.unchecked_outputs(model, rows)


def assert_batches_as_defined(model, rows):
    """A model this small would otherwise not be run in batches."""
    forced = {"prefers_batches": lambda *_: True, "bitsets": None}
    with patch.multiple(predictor.Predictor, **forced), patch.object(predictor, "BATCH_SIZE", 9):
        assert_as_defined(model, rows * 2)


@given(some.models(), st.data())
def test_walks_and_batches(model, draws):
    rows = draws.draw(some.new_rows(model.schema))
    assert_as_defined(model, rows)
    assert_batches_as_defined(model, rows)


@settings(max_examples=40)
@given(handmade.tiny_models())
def test_batches_on_every_kind_of_question_and_reading(model):
    assert_batches_as_defined(model, handmade.EVERY_ROW[::11])


@given(st.floats(-1e39, 1e39), st.lists(st.floats(-3e38, 3e38) | st.floats(-1, 1), min_size=1))
def test_float32_sums_round_and_overflow_as_defined(base, values):
    model = handmade.summed(*map(handmade.leaf, values), features=1, base=base, float32=True)
    assert_as_defined(model, [(0,)])
    assert_batches_as_defined(model, [(0,)])


@pytest.mark.parametrize("float32", [False, True])
def test_a_large_table_is_run_in_batches(float32):
    """The trees have over 256 distinct leaves, and the rows fill two batches."""
    model = handmade.random_model(0, count=4, depth=9, features=2, float32=float32)
    rows = [(at % 67 / 10 - 3.25, None if at % 9 == 0 else at % 59 / 9 - 3) for at in range(5003)]
    offsets = [at / 7 for at in range(len(rows))]
    assert predict.predictor_of(model).prefers_batches(len(rows))
    assert predict.outputs(model, rows, offsets) == [
        output_of(model, row, (offset,)) for row, offset in zip(rows, offsets)
    ]


@given(st.lists(st.tuples(*some.NUMBERS[1:5], st.booleans()), min_size=1, max_size=12), some.keys)
def test_at_and_beside_every_threshold(table, key):
    data = rf.classification([row[:-1] for row in table], [row[-1] for row in table])
    forest = rf.fit_forest(data, key, n_estimators=40, voting="hard")
    assert predict.predictor_of(forest).bitsets
    questions = {
        node for tree in forest.trees for node in preorder(tree) if hasattr(node, "feature")
    }
    rows = [
        (*data.rows[0][: question.feature], value, *data.rows[-1][question.feature + 1 :])
        for question in questions
        for value in (question.threshold, nextafter(question.threshold, inf))
    ]
    assert_as_defined(forest, [*data.rows, *rows])
    assert_batches_as_defined(forest, [*data.rows, *rows][:20])


def test_batches_on_over_256_thresholds_of_one_feature():
    assert_batches_as_defined(handmade.chain(300), [(at / 2,) for at in range(-2, 604, 7)])


def test_a_prepared_model_is_not_kept_alive_or_mistaken_for_another():
    gc.collect()
    before = len(predict._cache)
    for target in range(50):
        assert rf.predict(rf.fit_tree(rf.regression([[0]], [target])), [[0]]) == [target]
    assert len(predict._cache) <= before


@given(some.models(), st.data())
def test_each_stage_is_the_model_cut_short(model, draws):
    rows = draws.draw(some.new_rows(model.schema))
    stages = list(predict.staged_outputs(model, rows))
    assert len(stages) == model.rounds
    for count, stage in enumerate(stages, 1):
        assert stage == [output_of(first_rounds(model, count), row) for row in rows]
