"""Real arrays and data frames, which purerf takes without importing their libraries."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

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


DAYS = ["2024-01-01", "2024-01-03", None]


@pytest.mark.parametrize(
    "rows",
    [
        *(np.array(DAYS, dtype=f"datetime64[{unit}]")[:, None] for unit in ("D", "s", "ns")),
        list(np.array(DAYS, dtype="datetime64[ns]")[:, None]),
        pd.DataFrame({"x0": DAYS}),
        pd.DataFrame({"x0": pd.to_datetime(DAYS)}),
        pd.DataFrame({"x0": pd.to_datetime(DAYS, utc=True).tz_convert("Etc/GMT-9")}),
        pl.DataFrame({"x0": DAYS}).select(pl.col("x0").str.to_date()),
    ],
)
def test_dates(rows):
    data = rf.classification(rows, "abb")
    assert data.rows == ((1704067200,), (1704240000,), (None,))
    tree = rf.fit_tree(data)
    assert rf.predict(tree, rows) == list("abb")
    assert rf.to_text(tree).startswith("x0 <= 2024-01-02:")


def test_files_and_frames_are_interchangeable(tmp_path):
    frame = pd.DataFrame({"sold": [True, False] * 2, "age": pd.cut([1, 1, 7, 7], [0, 5, 10])})
    path = tmp_path / "table.csv"
    frame.assign(y=list("abcd")).to_csv(path, index=False)
    for data in rf.classification(frame, "abcd"), rf.read_csv(path, "y"):
        tree = rf.loads(rf.dumps(rf.fit_tree(data)))
        for rows in frame, rf.read_rows(path, tree.schema).rows:
            assert rf.predict(tree, rows) == list("abcd")


def test_masked_cells_are_missing():
    array = np.ma.masked_array([[1.0, 2.0], [3.0, 4.0]], [[False, True], [False, False]])
    for rows in array, list(array), [list(row) for row in array]:
        assert rf.classification(rows, "ab").rows == ((1, None), (3, 4))


def test_rows_of_a_frame_are_matched_by_name():
    frame = pd.DataFrame({"a": [0, 1], "b": [1, 0]})
    data, swapped = rf.classification(frame, "xy"), frame[["b", "a"]]
    assert rf.predict(rf.fit_tree(data), [swapped.iloc[0], frame.iloc[1]]) == list("xy")
    for records in swapped.itertuples(), swapped.to_records():
        assert rf.predict(rf.fit_tree(data), records) == list("xy")
    assert rf.classification([frame.iloc[0], swapped.iloc[1]], "xy") == data
    assert rf.decision_path(rf.fit_tree(data), swapped.iloc[0])[-1].startswith("'x'")
    with pytest.raises(rf.DataError, match="row 1 does not have the same column names"):
        rf.classification([frame.iloc[0], [1, 0]], "xy")


def test_a_space_in_a_name_matches_an_underscore():
    tree = rf.fit_tree(rf.classification([[0], [1]], "ab", ["mean_radius"]))
    assert rf.predict(tree, pd.DataFrame({"id": [5], "mean radius": [1]})) == ["b"]


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, sparse.dok_array])
def test_a_sparse_matrix_is_refused_by_name(kind):
    tree = rf.fit_tree(rf.classification(np.eye(2), "ab"))
    for rows in kind(np.eye(2)), list(sparse.csr_matrix(np.eye(2))):
        with pytest.raises(rf.DataError, match=r"sparse matrix.*toarray"):
            rf.classification(rows, "ab")
        with pytest.raises(rf.DataError, match=r"sparse matrix.*toarray"):
            rf.predict(tree, rows)


def test_offsets():
    rows = [[0], [1], [2]]
    assert rf.regression(rows, [1, 2, 3], offsets=pd.Series([0, 1, 2])).offsets == (
        (0,),
        (1,),
        (2,),
    )
    assert rf.classification(rows, "abc", offsets=np.eye(3)).offsets[1] == (0, 1, 0)
