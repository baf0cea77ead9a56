"""Workers change how soon a forest is grown, and nothing else."""

import os
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_all_start_methods, get_context

import pytest

import purerf as rf

DATA = rf.breast_cancer()
fit = partial(rf.fit_forest, DATA, rf.Key(1), n_estimators=7)


# The test runner has threads of its own, which newer Pythons point out when forking.
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", get_all_start_methods())
@pytest.mark.parametrize("count", [1, 3])
def test_processes(method, count):
    with ProcessPoolExecutor(count, get_context(method)) as pool:
        assert rf.dumps(fit(executor=pool)) == rf.dumps(fit())


@pytest.mark.parametrize(("batches", "sizes"), [(1, [7]), (3, [2, 2, 3]), (50, [1] * 7)])
def test_threads_get_the_data_once_for_each_batch(batches, sizes):
    finished = []
    with ThreadPoolExecutor(2) as pool:
        assert fit(executor=pool, batches=batches, progress=finished.append) == fit()
    assert sorted(finished) == sizes


def exit_on_some_bags(solve, problem):
    return os._exit(1) if sum(problem.bag) % 3 == 0 else solve(problem)


def dying_search(data):
    return partial(exit_on_some_bags, rf.fast_search(data))


def test_a_worker_that_dies_gives_an_error_and_no_forest():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool, pytest.raises(BrokenExecutor):
        fit(n_estimators=40, executor=pool, search=dying_search)
