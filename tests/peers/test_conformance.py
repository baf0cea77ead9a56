"""The kit against the real libraries."""

import json

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.backends.shipped import every_adapter, shipped_adapter
from purerf.check.conformance.conform import every_law
from purerf.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore")
each_adapter = pytest.mark.parametrize("name", every_adapter())


def adapter_for(name):
    if name == "ydf":
        pytest.importorskip("ydf")
    return shipped_adapter(name)


@each_adapter
def test_starting_from_nothing_it_finds_the_known_deviations(name):
    adapter = adapter_for(name)
    report = check.conform(evolve(adapter, known={}, accept={}), laws=adapter.known)
    assert [result.law for result in report.results if result.status != "failed"] == []


def test_it_finds_that_ydf_searches_one_feature_too_many():
    adapter = evolve(adapter_for("ydf"), known={})
    (finding,) = check.conform(adapter, laws=["max_features_are_searched"]).findings
    assert finding.given.endswith("as if it searched 2 features and not 1")


def test_ydf_takes_features_that_are_named_like_its_own_columns():
    rows, targets = [[0, "a"], [1, "a"], [0, "b"], [1, "b"]], [0, 1, 4, 6]
    predict = adapter_for("ydf").fit_tree(rf.regression(rows, targets, ["weight", "target"]))
    assert predict(rows) == targets


@pytest.mark.slow
def test_a_default_run_against_scikit_learn(capsys):
    assert main(["conform", "--backend", "sklearn", "--json"]) == 0
    output = capsys.readouterr()
    assert f"{len(every_law())}/{len(every_law())}" in output.err  # The progress bar.
    largest = json.loads(output.out)["largest"]
    assert (largest["rows"], largest["nodes"], largest["features"]) == (65537, 65537, 257)


@pytest.mark.parametrize("name", [name for name in every_adapter() if name != "sklearn"])
def test_every_other_law_holds_on_fewer_and_smaller_cases(name):
    adapter = adapter_for(name)
    supports = evolve(adapter.supports, largest=evolve(adapter.supports.largest, rows=1025))
    laws = [law for law in every_law() if law not in adapter.known]
    report = check.conform(evolve(adapter, supports=supports), laws=laws, examples=12)
    assert report.ok, report.findings or report.unchecked


@pytest.mark.seeds
@each_adapter
def test_a_default_run(name):
    report = check.conform(adapter_for(name))
    assert report.ok, report.findings or report.unchecked
