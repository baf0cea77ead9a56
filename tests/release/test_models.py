"""What each release saved still opens, and the same data and key still grow the same model."""

import json
from pathlib import Path

import pytest
from attrs import evolve

import purerf as rf
from tests.release import cases

FOLDER = Path(__file__).parent
ANSWERS = {
    f"{path.parent.name}/{name}": answers
    for path in sorted(FOLDER.glob("version_*/predictions.json"))
    for name, answers in json.loads(path.read_text()).items()
}
GROWN = {
    **{f"version_1/{name}": model for name, model, _ in cases.version_1()},
    **{f"version_2/{name}": model for name, model, _ in cases.version_2()},
    **{f"version_2/{name}": model for name, model, _ in cases.overshooting(clip_overshoot=False)},
}


def saved(name):
    return FOLDER / f"{name.replace('/', '/models/')}.json"


def names_in(version):
    return [name for name in ANSWERS if name.startswith(version)]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_model_predicts_as_it_did(name):
    model, answers = rf.load(saved(name)), ANSWERS[name]
    # Only `exp` may differ between platforms, and only in its last digits.
    error = 0 if getattr(model.combination, "link", "identity") == "identity" else 1e-14
    for key, predict in ("predictions", rf.predict), ("probabilities", rf.predict_proba):
        if key in answers:
            for given, expected in zip(predict(model, answers["rows"]), answers[key], strict=True):
                is_label = key == "predictions" and model.schema.labels
                assert given == (expected if is_label else pytest.approx(expected, error, abs=0))


@pytest.mark.parametrize("name", names_in("version_1"))
def test_a_model_of_version_1_opens_whole(name):
    old, model = json.loads(saved(name).read_text()), rf.load(saved(name))
    new = json.loads(rf.dumps(model))
    assert rf.loads(rf.dumps(model)) == model
    for field in old.keys() & {"model", "target", "labels", "features", "key", "base", "trees"}:
        assert new[field] == old[field]
    assert (new.get("tree_weights"), new.get("stopped")) == (old.get("says"), old.get("stopped"))
    if model.source is None:
        assert old["parameters"].items() <= new["parameters"].items()
        return
    assert (model.source.library, len(model.readings)) == (
        old["source"]["library"],
        len(old["readings"]),
    )
    kept = rf.api.settings.settings_of(model.training) | dict(model.source.settings)
    kept["gamma"] = kept.get("min_split_gain")
    for setting, value in old["parameters"].items():
        assert not value or kept[setting] == value, setting


@pytest.mark.parametrize("name", names_in("version_2"))
def test_a_model_of_version_2_opens_whole(name):
    old, new = json.loads(saved(name).read_text()), json.loads(rf.dumps(rf.load(saved(name))))
    if source := new.get("source"):
        assert source.pop("absent_is_missing") == (source["library"] == "XGBoost")
    assert new | {"version": 2} == old


@pytest.mark.parametrize("name", GROWN)
def test_the_same_data_and_key_grow_the_same_model(name):
    # Saving leaves only the name of a custom criterion or loss.
    model, released = rf.loads(rf.dumps(GROWN[name])), rf.load(saved(name))
    assert model == released
    table = model.schema.table  # Version 2 did not record the delimiter.
    assert (table and evolve(table, delimiter=None)) == released.schema.table
    assert released.gains in (None, model.gains)
