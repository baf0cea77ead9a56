"""Models that another program hands over as JSON, and the tests of their bags and bins."""

import json
from math import comb, exp

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf import backends, check
from purerf.backends.replay import Binning
from purerf.check.auditing.bins import possible_bins
from purerf.check.auditing.chance import Count
from purerf.spec.keys import draws, shuffled
from purerf.spec.support.source import Source

DOCUMENT = {"format": "purerf", "version": 1, "model": "imported", "features": ["x"]}
STUMP = [
    {"feature": 0, "threshold": 1.5, "left": 1, "right": 2},
    {"value": [0.1]},
    {"value": [0.4]},
]


def test_the_least_that_a_backend_must_write(tmp_path):
    document = DOCUMENT | {"trees": [STUMP]}
    (tmp_path / "tree.json").write_text(json.dumps(document))
    data = rf.regression([[1], [2], [2]], [0.1, 0.1, 0.7])
    report = check.audit(tmp_path / "tree.json", data)
    assert (report.ok, report.verdicts) == (True, (("optimal", "optimal", "rounding"),))
    assert not check.audit(document, data, profile=backends.TEXTBOOK).ok
    assert not check.audit(document, data, min_samples_leaf=2).ok
    bagged = document | {"trees": [STUMP, [{"value": [0.1]}]], "bags": [[0, 1, 2], [0, 1, 1]]}
    assert check.audit(rf.loads(rf.dumps(backends.load(bagged))), data).ok
    assert check.audit(document, data, bootstrap=True).status == "inconclusive"
    with pytest.raises(rf.DataError, match="drew row 3"):
        check.audit(bagged | {"bags": [[0, 1, 2], [3]]}, data)


ROWS = 400
CONSTANT = rf.regression([[row] for row in range(ROWS)], [1] * ROWS)


def report_on(bags, **parameters):
    leaves = [[{"value": [1]}]] * len(bags)
    document = DOCUMENT | {"trees": leaves, "bags": [list(bag) for bag in bags]}
    return check.audit(document, CONSTANT, **parameters)


def fair(seed, rows=ROWS, count=ROWS):
    return draws(rf.Key(seed), rows, count)


@pytest.mark.parametrize("trees", [1, 3, 40])
def test_fair_bags_pass(trees):
    assert report_on([fair(seed) for seed in range(trees)]).ok
    assert report_on([fair(seed, count=9) for seed in range(trees)]).ok
    assert report_on([shuffled(rf.Key(seed), range(ROWS))[:99] for seed in range(trees)]).ok
    assert report_on([range(ROWS)] * trees).ok


@pytest.mark.parametrize(
    "bags",
    [
        pytest.param([fair(0, rows=40)], id="a tenth of the table"),
        pytest.param([fair(seed, rows=ROWS - 1) for seed in range(40)], id="never the last row"),
        pytest.param([[2 * row for row in fair(0, rows=200)]] * 2, id="only even rows"),
        pytest.param([fair(0)] * 4, id="one bag again and again"),
        pytest.param([[0, *range(ROWS - 1)]] * 2, id="hardly any repeats"),
        pytest.param([range(200)], id="the first half, without replacement"),
    ],
)
def test_unfair_bags_fail(bags):
    assert [finding.code for finding in report_on(bags).findings] == ["unlikely-bags"]


def test_bags_of_another_size_fail():
    assert "should have 400" in report_on([fair(0, count=399)], max_samples=400).findings[0].reason


@given(st.integers(1, 60), st.floats(0.01, 0.99), st.data())
def test_the_stated_chance_of_a_false_alarm_is_an_upper_bound(trials, chance, data):
    count = Count(data.draw(st.integers(0, trials)), trials, chance)
    tail = range(count.hits + 1) if count.hits < count.expected else range(count.hits, trials + 1)
    exact = sum(comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in tail)
    assert exact <= exp(-count.surprise) * (1 + 1e-9)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 4)), min_size=2), st.integers(2, 9))
def test_a_run_holds_an_edge_exactly_if_it_overfills_a_bin(pairs, max_bin):
    values, weights = zip(*pairs)
    spread = possible_bins(values, Binning(max_bin, weights, smallest_bin=0), known_edges=[])
    for start, low in enumerate(spread.values):
        for end, high in enumerate(spread.values[start:], start + 1):
            run = spread.weights[start:end]
            assert spread.separates(low, high) == (sum(run) - max(run) > spread.capacity + 1e-9)


def handed_over(model):
    return evolve(model, source=Source())


LINE = rf.regression([[x] for x in range(300)], [x**1.5 for x in range(300)])


@pytest.mark.parametrize(("bins", "status"), [(64, "passed"), (40, "passed"), (3, "failed")])
def test_unknown_bins_excuse_only_what_even_bins_could_cost(bins, status):
    model = handed_over(rf.fit_newton_boosting(LINE, n_estimators=2, max_depth=2, max_bins=bins))
    assert check.audit(model, LINE).ok
    assert check.audit(model, LINE, max_bins=None, max_bin=64).status == status


def test_a_boosted_model_needs_its_rows_but_not_its_features():
    data = rf.breast_cancer()
    fit = {"key": rf.Key(0), "n_estimators": 2, "max_depth": 2}
    by_rows = handed_over(rf.fit_newton_boosting(data, subsample=0.5, **fit))
    assert check.audit(by_rows, data).status == "inconclusive"
    by_features = handed_over(rf.fit_newton_boosting(data, colsample_bytree=0.2, **fit))
    assert check.audit(by_features, data).ok
    assert not check.audit(by_features, data, colsample_bytree=1, max_features=None).ok


def test_extra_trees_that_always_cut_in_the_middle():
    data = rf.regression([[x] for x in range(256)], range(256))
    report = check.audit(handed_over(rf.fit_tree(data)), data, splitter="random")
    assert [finding.code for finding in report.findings] == ["unlikely-thresholds"]


def test_extra_trees_that_stop_for_no_reason():
    data = rf.regression(LINE.rows[:30], LINE.targets[:30])
    forest = rf.fit_extra_trees(data, rf.Key(0), n_estimators=50, min_samples_leaf=2, max_depth=0)
    report = check.audit(forest, data, max_depth=None)
    assert [finding.code for finding in report.findings] == ["unlikely-thresholds"]


@pytest.mark.parametrize("change", [{"draw_ends_at": "never"}, {"gain_rounding": -1}, {"name": 3}])
def test_a_profile_checks_its_fields(change):
    with pytest.raises(rf.ParameterError, match=next(iter(change))):
        evolve(backends.TEXTBOOK, **change)
