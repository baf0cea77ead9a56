"""A real Dask cluster, on loopback."""

import os
from functools import partial

import pytest
from distributed import Client, LocalCluster

import purerf as rf
from purerf import check
from purerf.spec.tree import depth

# Dask leaves sockets to the garbage collector, and warns of what it will deprecate.
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_the_same_forest(client):
    fit = partial(rf.fit_forest, rf.breast_cancer(), rf.Key(3), n_estimators=20)
    assert rf.dumps(fit(executor=client.get_executor())) == rf.dumps(fit())


@pytest.mark.slow
def test_a_tree_5000_levels_deep(client):
    data = rf.classification([[x] for x in range(5001)], [x % 2 for x in range(5001)])
    fit = partial(rf.fit_forest, data, rf.Key(0), n_estimators=2, bootstrap=False)
    forest = fit(executor=client.get_executor())
    assert list(map(depth, forest.trees)) == [5000, 5000]
    assert rf.predict(forest, data.rows) == list(data.targets)


def test_the_same_audit(client):
    data = rf.breast_cancer()
    audit = partial(check.audit, rf.fit_newton_boosting(data, n_estimators=5), data, reg_lambda=2)
    assert audit(executor=client.get_executor()) == audit()


def exit_once(marker, solve, problem):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return solve(problem)
    os._exit(1)


def test_the_work_of_a_worker_that_dies_is_done_again(client, tmp_path):
    def search(data):
        return partial(exit_once, tmp_path / "died", rf.fast_search(data))

    fit = partial(rf.fit_forest, rf.breast_cancer(), rf.Key(3), n_estimators=20)
    assert fit(executor=client.get_executor(), search=search) == fit()
    assert (tmp_path / "died").exists()
