"""Real arrays and data frames, which purerf takes without importing their libraries."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import purerf as rf

COLUMNS = {"size": [1.5, None, 3.0], "id": [2**53, 2**53 + 1, 0], "kind": ["a", "b", None]}
EXPECTED = rf.classification(zip(*COLUMNS.values()), "xyx", names=list(COLUMNS), target="y")


@pytest.mark.parametrize(
    ("frame", "series"),
    [
        (pd.DataFrame(COLUMNS), pd.Series(list("xyx"), name="y")),
        (
            pd.DataFrame(COLUMNS).convert_dtypes(),
            pd.Series(list("xyx"), name="y", dtype="category"),
        ),
        (pl.DataFrame(COLUMNS), pl.Series("y", list("xyx"))),
    ],
)
def test_frames(frame, series):
    data = rf.classification(frame, series)
    assert data == EXPECTED
    tree = rf.fit_tree(data)
    assert rf.predict(tree, frame[["kind", "id", "size"]]) == list("xyx")
    with pytest.raises(rf.DataError, match="column named 'size'"):
        rf.predict(tree, frame[["kind", "id"]])


def test_a_pandas_category_of_numbers_is_categorical():
    data = rf.classification(pd.DataFrame({"zone": pd.Categorical([3, 1, 2])}), "aab")
    assert data.schema.features[0].categories == (1, 2, 3)


@pytest.mark.parametrize("kind", [np.float32, np.float64, np.int8, np.uint64, bool])
def test_arrays_and_their_scalars(kind):
    rows, labels = np.array([[0], [1]], dtype=kind), np.array(["a", "b"])
    expected = rf.dumps(rf.fit_tree(rf.classification([[0], [1]], "ab"), max_depth=1))
    for given in (rows, labels), (list(rows), list(labels)):
        tree = rf.fit_tree(rf.classification(*given), max_depth=np.int64(1))
        assert (rf.dumps(tree), rf.predict(tree, given[0])) == (expected, ["a", "b"])


def test_dates_are_refused_and_not_taken_for_numbers():
    days = np.array([["2024-01-01"], ["2024-01-02"]], dtype="datetime64[D]")
    with pytest.raises(rf.DataError, match="neither a number nor text"):
        rf.classification(days, "ab")
