"""Partial dependence equals its definition, at every value."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.data import Dataset
from purerf.spec.explanations.dependence import mean_output, output_with
from tests.explanations import inputs


@given(inputs.fitted_with_rows(), st.data())
def test_it_equals_the_definition_in_every_cell_and_at_every_value(case, draws):
    model, rows, others = case
    schema, weight = model.schema, st.sampled_from([1, 0.1, 0, 3e9])
    weights = (1, *[draws.draw(weight) for _ in [*rows, *others][1:]])
    data = Dataset(schema, (*rows, *others), (0,) * len(weights), weights)
    positions = st.integers(0, len(schema.features) - 1)
    features = draws.draw(st.lists(positions, min_size=1, max_size=2, unique=True))
    found = rf.partial_dependence(model, data, features, individual=True)
    assert rf.partial_dependence(model, data, features).means == found.means

    cells = list(product(*[axis.values for axis in found.axes]))
    assert len(cells) == len(found.means)
    for cell in draws.draw(st.lists(st.integers(0, len(cells) - 1), min_size=1, max_size=3)):
        fixed = dict(zip(features, cells[cell]))
        assert found.means[cell] == mean_output(model, data, fixed)
        own = [tuple(map(float, output_with(model, row, fixed))) for row in data.rows]
        assert [curve[cell] for curve in found.individual] == own
    for row in others[:2]:
        fixed = {feature: row[feature] for feature in features}
        assert found.at(*fixed.values()) == mean_output(model, data, fixed)


def test_the_axes():
    rows = [[1, "a"], [2, "b"], [4, "b"], [None, "c"]]
    data = rf.regression(rows, [0, 3, 9, 1], names=["size", "kind"])
    size, kind = rf.partial_dependence(rf.fit_tree(data), data, ["size", "kind"]).axes
    assert (size.thresholds, size.values, size.span) == ((1.5, 3.0), (1.5, 3.0, 4, None), (1, 4))
    assert (kind.thresholds, kind.values, kind.span) == ((), ("a", "b", "c"), None)


def test_a_booster_is_averaged_after_its_link():
    data = rf.classification([[x, y] for x in range(3) for y in range(3)], "aabaabbbb")
    model = rf.fit_gradient_boosting(data, n_estimators=9, learning_rate=0.5)
    probabilities = [p for _, p in rf.predict_proba(model, [[0, y] for _, y in data.rows])]
    assert rf.partial_dependence(model, data, 0).at(0)[1] == pytest.approx(sum(probabilities) / 9)


def test_bad_input():
    data = rf.regression([[x, -x, "a"] for x in range(3200)], range(3200))
    tree = rf.fit_tree(data)
    for features in [], [0, 0], [0, 1, 2]:
        with pytest.raises(rf.ParameterError, match="one feature or two different ones"):
            rf.partial_dependence(tree, data, features)
    with pytest.raises(rf.DataError, match="no column 'x9'"):
        rf.partial_dependence(tree, data, "x9")
    with pytest.raises(rf.ParameterError, match=r"3,200 steps of 'x0'.* fewer rows"):
        rf.partial_dependence(tree, data, "x0", individual=True)
    with pytest.raises(rf.DataError, match="no step for 'z'"):
        rf.partial_dependence(tree, data, "x2").at("z")
