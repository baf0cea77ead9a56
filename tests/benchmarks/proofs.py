"""Time the proofs and the comparison: python -m tests.benchmarks.proofs"""

import time
from functools import partial
from math import ceil

import numpy as np
from sklearn.datasets import make_friedman1

import purerf as rf
from purerf import check
from purerf.spec.model import first_rounds
from tests.benchmarks.measure import Comparison, line_for, once
from tests.check.handmade import chain
from tests.peers.fitted import estimator
from tests.peers.runtimes import exported

FEATURES = 20


def expecting(status, function, *arguments):
    def run():
        report = function(*arguments)
        assert report.status == status, report

    return run


def cases():
    """Each proof on 500 trees of depth 6: its name, its verdict, the estimator, and its models."""
    x, y = make_friedman1(5000, FEATURES, noise=1, random_state=0)
    size, rising = {"n_estimators": 500, "max_depth": 6, "learning_rate": 0.05}, (1,) * FEATURES
    leafy = {"num_leaves": 64, "min_child_samples": 5}
    monotone = partial(check.monotone, constraints=rising)
    constrained = {"monotone_constraints": rising, "monotone_constraints_method": "intermediate"}
    for work, function, status, kind, parameters in [
        ("Equivalence to its ONNX export", check.equivalent, "passed", "xgboost", {}),
        ("Difference from its ONNX export", check.equivalent, "failed", "lightgbm", leafy),
        (
            "Monotone in 20 features",
            monotone,
            "passed",
            "xgboost",
            {"monotone_constraints": rising},
        ),
        ("Monotone in 20 features", monotone, "passed", "lightgbm", leafy | constrained),
        ("Not monotone in 20 features", monotone, "failed", "xgboost", {}),
    ]:
        fitted = estimator(kind, 0, **size, **parameters).fit(x, y)
        models = [fitted, exported(fitted)] if function is check.equivalent else [fitted]
        fit = partial(fitted.fit, x, y)
        yield (
            f"{work}: {kind}",
            partial(expecting, status, function),
            fit,
            map(rf.backends.load, models),
        )


def comparisons():
    for work, proof, fit, models in cases():
        yield Comparison(f"{work}, 500 trees of depth 6", "Its fit", proof(*models), fit)


def chain_backend(depth):
    """The chain's own function, in constant time for each row."""

    def answer(x):
        return depth if np.isnan(x) or x > depth else 0 if x < 0 else ceil(x - 0.5)

    return lambda rows: [answer(x) for (x,) in rows]


def growth_lines():
    """The time at a usual size, and at five times that size."""

    def line(work, small, large):
        times = [once(run, time.process_time) for run in (small, large)]
        return f"| {work} | {times[0]:.3g} s | {times[1]:.3g} s | {times[1] / times[0]:.3g} |"

    for work, proof, _, models in cases():
        models = list(models)
        first = [first_rounds(model, 100) for model in models]
        yield line(f"{work}, 100 and 500 trees", proof(*first), proof(*models))
    chains = {depth: chain(depth) for depth in (1000, 5000)}
    for work, run in {
        "compare": lambda n: expecting("passed", check.compare, chains[n], chain_backend(n)),
        "equivalent": lambda n: expecting("passed", check.equivalent, chains[n], chain(n)),
        "monotone": lambda n: expecting("passed", check.monotone, chains[n], [1]),
    }.items():
        yield line(f"{work}, chains 1,000 and 5,000 deep", *map(run, chains))


if __name__ == "__main__":
    for comparison in comparisons():
        print(line_for(comparison), flush=True)
    for text in growth_lines():
        print(text, flush=True)
