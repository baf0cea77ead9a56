"""The kit catches every backend in the galleries, and passes the right ones."""

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.check.conformance.conform import every_law
from purerf.check.conformance.law import Ladder
from tests.check.gallery import (
    CAUGHT_BY,
    EVERYTHING,
    RIGHT,
    WRONG_ENSEMBLES,
    WRONG_OPTIONS,
    WRONG_TREES,
)
from tests.check.near_gallery import NEARLY_RIGHT, nearly_right
from tests.check.size_gallery import RIGHT_AT_ANY_SIZE, WRONG_SIZES
from tests.check.sweeper import returning, sweeper

slow = pytest.mark.slow
LADDER = [name for name, law in every_law().items() if isinstance(law.trials, Ladder)]


@slow
@pytest.mark.parametrize("mistake", WRONG_TREES | WRONG_ENSEMBLES)
def test_a_small_fault_is_caught(mistake):
    (law,) = [law for law, mistakes in CAUGHT_BY.items() if mistake in mistakes]
    (finding,) = check.conform((WRONG_TREES | WRONG_ENSEMBLES)[mistake], laws=[law]).findings
    assert len(finding.data.rows) <= 8 or mistake in WRONG_ENSEMBLES
    assert finding.expected != "an answer"  # It is no crash of the gallery's own.


@slow
@pytest.mark.parametrize("law", WRONG_OPTIONS)
def test_a_wrong_option_is_caught(law):
    (finding,) = check.conform(WRONG_OPTIONS[law], laws=[law.split()[0]]).findings
    assert finding.expected != "an answer"


@slow
@pytest.mark.parametrize("mistake", WRONG_SIZES)
def test_a_fault_of_size_is_caught_where_it_begins(mistake):
    law, onset, adapter, seen_from_outside = WRONG_SIZES[mistake]
    for backend in [adapter, returning(1, adapter)][: 1 + seen_from_outside]:
        (finding,) = check.conform(backend, laws=[law]).findings
        assert finding.onset.passes_below
        assert onset in (None, finding.onset.size)
        assert finding.expected != "an answer"


@slow
@pytest.mark.parametrize("mistake", NEARLY_RIGHT)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(one, marks=pytest.mark.seeds) for one in (1, 2))]
)
def test_a_search_that_is_nearly_right_is_caught_by_its_model(mistake, seed):
    law, adapter = nearly_right(mistake)
    (finding,) = check.conform(adapter, laws=[law], seed=seed).findings
    assert finding.symptom == "better-split"


@slow
def test_a_stump_that_is_nearly_right_is_caught_by_its_predictions():
    law, adapter = nearly_right("every other threshold of a large node")
    assert check.conform(returning(1, adapter), laws=[law]).status == "failed"
    assert check.conform(returning(1, sweeper()), laws=[law, "races_by_squared_error"]).ok


def test_the_gallery_of_sizes_is_large():
    assert sum(fault.seen_from_outside for fault in WRONG_SIZES.values()) >= 25


@slow
def test_purerf_obeys_every_law_with_every_option():
    supports = evolve(EVERYTHING, identical=True)
    fits = rf.fit_tree, rf.fit_forest, rf.fit_gradient_boosting
    adapter = check.Adapter(*fits, supports, fit_newton_boosting=rf.fit_newton_boosting)
    report = check.conform(adapter, examples=30)
    assert report.ok, report.findings or report.unchecked
    assert report.largest.known() | {"batch": 4097} == {
        **dict.fromkeys(["rows", "values", "nodes"], 65537),
        **dict.fromkeys(["features", "classes", "categories"], 257),
        "depth": 129,
        "trees": 2000,
        "batch": 4097,
    }


@slow
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_ladder_suits_a_backend_of_one_task(task):
    supports = check.Supports(tasks=[task], largest={"rows": 1025})
    report = check.conform(evolve(sweeper(), supports=supports), laws=LADDER)
    assert report.ok, report.findings or report.unchecked
    assert sum(result.status == "passed" for result in report.results) >= 14


@slow
@pytest.mark.parametrize("name", RIGHT)
def test_right_backends_pass_the_small_tables(name):
    report = check.conform(RIGHT[name], seed=len(name), examples=30, quick=True)
    assert report.ok, report.findings or report.unchecked


@pytest.mark.seeds
@pytest.mark.parametrize("name", RIGHT_AT_ANY_SIZE)
@pytest.mark.parametrize("seed", range(20))
def test_right_backends_pass_at_default_settings(seed, name):
    report = check.conform(RIGHT_AT_ANY_SIZE[name], seed=seed)
    assert report.ok, report.findings or report.unchecked


@slow
@pytest.mark.parametrize("name", list(RIGHT_AT_ANY_SIZE)[1:])
def test_right_backends_pass_the_lower_rungs(name):
    adapter = evolve(RIGHT_AT_ANY_SIZE[name], supports=check.Supports(largest={"rows": 1025}))
    report = check.conform(adapter, seed=len(name), examples=20)
    assert report.ok, report.findings or report.unchecked
