"""Files that the oldest releases saved give the predictions that those releases recorded.

`old_releases/record.py` wrote the archives. ONNX's predictions are those of ONNX Runtime 1.10.
"""

import json
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import pytest

import purerf as rf
from purerf import backends, check

FOLDER = Path(__file__).parent / "old_releases"

# What is refused, for a whole release or for one of its files.
REFUSED = {
    "xgboost-1.5.2": "before 1.6",
    "xgboost-1.6.0/categories.json": "before 1.7.3",
    "xgboost-1.7.0/categories.json": "before 1.7.3",
    "xgboost-1.6.0/binary_format.bin": "old binary format",
    "xgboost-1.7.0/binary_format.bin": "old binary format",
    "xgboost-1.7.3/binary_format.bin": "old binary format",
    "lightgbm-2.0.11": "before v2",
    "lightgbm-2.0.12/forest_of_two_classes.txt": "random forest",
    "lightgbm-2.2.2/forest_of_two_classes.txt": "random forest",
}


def saved_file(release, name):
    with ZipFile(FOLDER / f"{release}.zip") as archive:
        return archive.read(name)


@cache
def record(release):
    return json.loads(saved_file(release, "record"))


def assert_predicts_as_recorded(model, release, name):
    recorded = record(release)["models"][name]
    rows = recorded["rows"]
    assert rf.predict(model, rows) == pytest.approx(recorded["predictions"], abs=1e-6)
    if "probabilities" in recorded:
        expected = [pytest.approx(row, abs=1e-6) for row in recorded["probabilities"]]
        assert rf.predict_proba(model, rows) == expected


RELEASES = sorted(path.stem for path in FOLDER.glob("*.zip"))
FILES = [(release, name) for release in RELEASES for name in record(release)["models"]]


@pytest.mark.parametrize(("release", "name"), FILES)
def test_a_file_is_read_as_its_release_reads_it_or_is_refused(release, name):
    if name.endswith(".onnx"):
        pytest.importorskip("onnx")
    if cause := REFUSED.get(release) or REFUSED.get(f"{release}/{name}"):
        with pytest.raises(rf.UnsupportedError, match=cause):
            backends.load(saved_file(release, name))
    else:
        model = backends.load(saved_file(release, name))
        assert_predicts_as_recorded(rf.loads(rf.dumps(model)), release, name)


@pytest.mark.parametrize("release", ["xgboost-1.6.0", "xgboost-1.7.0"])
def test_an_old_estimators_file_supplies_its_marker_unless_the_user_gives_one(release):
    content = saved_file(release, "marker.json")
    marked, gaps = [[-999, -999, -999]], [[None, None, None]]
    recorded, replaced = backends.load(content), backends.load(content, missing=None)
    assert rf.predict(recorded, marked) == rf.predict(recorded, gaps) == rf.predict(replaced, gaps)
    assert rf.predict(replaced, marked) != rf.predict(replaced, gaps)
    report = check.compare(content, lambda rows: rf.predict(replaced, rows))
    assert [finding.code for finding in report.findings] == ["missing-marker"]


@pytest.mark.parametrize("release", ["xgboost-1.6.0", "xgboost-1.7.0"])
def test_an_old_estimators_file_supplies_its_parameters_to_an_audit(release):
    content, data = saved_file(release, "tuned.json"), rf.regression(**record(release)["training"])
    report = check.audit(content, data)
    assert report.ok, report
    assert check.audit(content, data, max_depth=2).status == "inconclusive"
