"""purerf obeys the laws of its own kit, by the fast search and by the literal one."""

import os
from functools import partial
from math import log

import pytest
from hypothesis import settings

import purerf as rf
from purerf import check

FITS = rf.fit_tree, rf.fit_forest, rf.fit_gradient_boosting
IDENTICAL = check.Supports(identical=True)
# The laws of the feature draw grow thousands of wider trees, which takes the literal search long.
NARROW = check.Supports(identical=True, largest={"features": 4})
RUN = {
    "seed": 0 if os.environ.get("CI") else None,
    "examples": settings().max_examples,
    "quick": True,
}

test_fast = check.as_pytest(check.Adapter(*FITS, IDENTICAL), **RUN)
test_literal = check.as_pytest(
    check.Adapter(*(partial(fit, search=rf.literal_search) for fit in FITS), NARROW),
    **RUN | {"examples": RUN["examples"] // 2},
)
test_literal = pytest.mark.slow(test_literal)


def test_midpoints_are_not_invariant():
    plain = rf.fit_tree(rf.classification([[1], [100]], [0, 1]))
    logged = rf.fit_tree(rf.classification([[log(1)], [log(100)]], [0, 1]))
    assert (rf.predict(plain, [[20]]), rf.predict(logged, [[log(20)]])) == ([0], [1])


def test_scattered_xor_defeats_greed():
    rows = [(-2, -1), (-1, -2), (-1, 1), (1, -1), (1, 1), (2, 2), (3, 3)]
    labels = [(x > 0) != (y > 0) for x, y in rows]
    assert rf.predict(rf.fit_tree(rf.classification(rows, labels), max_depth=2), rows) != labels
