"""Saved models: what is written, and what is refused."""

import json
import os
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from tests import strategies as some

ROWS = [[1, "a"], [2, "a"], [3, "b"], [3, "c"], [None, "c"], [float("-inf"), "a"]]
DATA = rf.classification(ROWS, "xyxyzz", names=["size", "kind"], weights=[1, 2, 0.5, 3, 4, 1])
FOREST = rf.fit_forest(DATA, rf.Key(7), n_estimators=3)
TEXT = rf.dumps(rf.fit_tree(DATA))


def changed(text, path, value):
    document = json.loads(text)
    reduce(getitem, path[:-1], document)[path[-1]] = value
    return json.dumps(document)


def test_the_text_is_strict_json():
    json.loads(TEXT, parse_constant=pytest.fail)
    assert '"-Infinity"' in TEXT


def test_every_truncation_is_refused():
    for length in range(len(TEXT.rstrip())):
        with pytest.raises(rf.ModelFileError, match="cut short"):
            rf.loads(TEXT[:length])


LEAF = {"value": [1, 0, 0], "count": 1, "cover": 0.5}
STUMP = {"feature": 0, "threshold": 1, "missing": "left", "left": 1, "right": 2}
SUBSET = {"feature": 1, "members": ["q"], "missing": "left", "left": 1, "right": 2}


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["format"], "other", "not a purerf model"),
        (["version"], 4, "newer .* upgrade"),
        (["extra"], 1, "unknown field 'extra'"),
        (["task"], "regression", "task"),
        (["labels"], ["z", "y", "x"], "ascending"),
        (["labels"], [1, "1", "z"], "one allowed type"),
        (["features", 1, "name"], "size", "no two of one name"),
        (["parameters", "max_features"], 3, "max_features"),
        (["key"], "42", "32 hexadecimal"),
        (["trees"], [], "0 trees"),
        (["trees", 0], [], "no nodes"),
        (["trees", 0], [STUMP | {"right": 0}, LEAF, LEAF], "node 0: .* cycle"),
        (["trees", 0], [STUMP | {"right": 1}, LEAF, LEAF], "node 1: .* shared"),
        (["trees", 0], [STUMP | {"right": -1}, LEAF, LEAF], "right must be a position"),
        (["trees", 0], [STUMP, LEAF, LEAF, LEAF], "node 3: .* not reached"),
        (["trees", 0], [STUMP | {"feature": 1}, LEAF, LEAF], "unknown field 'threshold'"),
        (["trees", 0], [STUMP | {"threshold": float("nan")}, LEAF, LEAF], "finite"),
        (["trees", 0], [SUBSET, LEAF, LEAF], "'q' is not among"),
        (["trees", 0], [STUMP, LEAF, LEAF | {"value": [1]}], "node 2: value has 1"),
        (["trees", 0], [STUMP, LEAF, LEAF | {"value": [1, 1, 0]}], "probabilities add up to 2"),
        (["trees", 0], [STUMP, LEAF, LEAF | {"cover": 1}], "covers add up"),
    ],
)
def test_an_inconsistent_file_is_refused(path, value, cause):
    with pytest.raises(rf.ModelFileError, match=cause):
        rf.loads(changed(TEXT, path, value))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 10**6, "nested too deeply"),
        ("9" * 10**5, "not JSON"),
        (b"\x80\x04\x95", "not JSON"),
        (TEXT.replace('"version":3', '"version":3,"version":3'), "'version' appears twice"),
    ],
    ids=["nesting", "digits", "pickle", "repeat"],
)
def test_other_things_are_refused(text, cause):
    with pytest.raises(rf.ModelFileError, match=cause):
        rf.loads(text)


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for name in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[name], (*path, name))


SCALARS = st.none() | st.booleans() | st.integers(-1, 5) | st.floats() | st.text(max_size=2)


KINDS = [
    FOREST,
    rf.fit_adaboost(DATA, n_estimators=2),
    rf.fit_gradient_boosting(DATA, n_estimators=1),
    rf.fit_newton_boosting(DATA, n_estimators=1, max_bins=3, class_weight="balanced"),
    rf.load(Path(__file__).parent.parent / "release/version_1/models/lightgbm_sigmoid.json"),
]
PLACES = [(text, path) for text in map(rf.dumps, KINDS) for path in paths(json.loads(text)) if path]


@settings(max_examples=1000)
@given(
    st.sampled_from(PLACES),
    st.recursive(SCALARS | st.just(10**400), st.lists, max_leaves=3) | st.just({}),
)
def test_any_damage_is_refused_or_leaves_a_working_model(place, value):
    try:
        model = rf.loads(changed(*place, value))
    except rf.ModelFileError:
        return
    assert rf.loads(rf.dumps(model)) == model
    assert rf.predict(model, [[None] * len(model.schema.features)])[0] in model.schema.labels


@given(some.models())
def test_every_kind_of_model_round_trips(model):
    loaded = rf.loads(rf.dumps(model))
    assert (loaded, hash(loaded), rf.to_text(loaded)) == (model, hash(model), rf.to_text(model))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(rf.ModelFileError, match=r"huge\.json: .* over the limit"):
        rf.load(tmp_path / "huge.json")
    with pytest.raises(rf.ModelFileError, match="over the limit of 100 bytes"):
        rf.loads(TEXT, max_bytes=100)


def test_a_file_that_an_editor_saved_again(tmp_path):
    (tmp_path / "model.json").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert rf.load(tmp_path / "model.json") == rf.loads(TEXT)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    rf.save(FOREST, path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        rf.save(rf.loads(TEXT), path)
    assert (rf.load(path), list(tmp_path.iterdir())) == (FOREST, [path])
