"""What needs no other library: rewritten comparisons, and files that are not models."""

import pickle
from math import inf, nextafter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf import backends
from purerf.backends.float32 import float32, lowered


@given(
    st.floats(allow_nan=False) | st.floats(allow_nan=False, width=32), st.booleans(), st.booleans()
)
def test_a_lowered_threshold_is_the_exact_boundary(threshold, strict, cast):
    def original(x):
        x = float32(x) if cast else x
        return x < threshold if strict else x <= threshold

    boundary = lowered(threshold, strict=strict, cast=cast)
    assert original(boundary) or (strict and threshold == -inf)
    assert boundary == inf or not original(nextafter(boundary, inf))


DEEP = b"[" * 10**5


class Trap:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.bin", pickle.dumps(Trap()), "pickle"),
        ("model.pkl", pickle.dumps(Trap(), 0), "pickle"),
        ("model.txt", b"hello", "not a model from purerf, XGBoost"),
        ("model.txt", b"", "not a model from purerf, XGBoost"),
        ("model.cbm", b"CBM1\x00", "CatBoost's binary format.*format='json'"),
        ("model.bin", b"binf\x00", "XGBoost's old binary format"),
        ("model.ubj", b"{U\x01a" + b"[" * 10**5, "nested too deeply"),
        ("model.ubj", b"{U\x01a[$d#L\x7f" + b"\xff" * 7, "XGBoost model is damaged"),
        ("model.ubj", b"{U\x01a[#L\x00\x00\xff" + b"\xff" * 5, "stops before its end"),
        ("model.txt", b"tree\nversion=v4\n", "LightGBM model is damaged or cut short"),
        ("model.json", b'{"learner": {}}', "XGBoost model .* lacks 'objective'"),
        ("model.json", b'{"learner": ' + DEEP, "nested too deeply"),
        ("model.json", b'{"features_info": ' + DEEP, "nested too deeply"),
        ("model.json", b'{"a": 1}', "not a purerf model"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_a_model(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rf.InputError, match=f"{name}: .*{cause}"):
        backends.load(tmp_path / name)


@pytest.mark.parametrize(
    ("covers", "total"), [((0.9, 0.9), 1.8), ((0.25, 0.25), 0.5), ((0.5, None), 0.5)]
)
def test_covers_that_are_handed_over_must_add_up_to_one(covers, total):
    def stump(*covers):
        leaves = [{"value": [1]} | ({"cover": cover} if cover else {}) for cover in covers]
        nodes = [{"feature": 0, "threshold": 0.5, "left": 1, "right": 2}, *leaves]
        header = {"format": "purerf", "version": 1, "model": "imported"}
        return header | {"features": ["x"], "trees": [nodes]}

    for valid in stump(0.25, 0.75), stump(None, None):
        assert rf.predict(backends.load(valid), [[0]]) == [1]
    with pytest.raises(rf.ModelFileError, match=f"tree 0, the covers add up to {total}"):
        backends.load(stump(*covers))


def test_our_own_models_pass_through(tmp_path):
    tree = rf.fit_tree(rf.regression([[0], [1]], [5, 7]))
    rf.save(tree, tmp_path / "tree.json")
    assert backends.load(tree) == backends.load(tmp_path / "tree.json") == tree
    with pytest.raises(rf.UnsupportedError, match="list"):
        backends.load([tree])
