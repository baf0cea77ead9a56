"""The highest output of XGBoost on friedman1, by `check.bounds` and by Veritas."""

import time

import xgboost
from sklearn.datasets import make_friedman1

from purerf import backends, check

SECONDS, RADIUS = 5, 0.05


def ours(model, box):
    """Double the budget for as long as the search, of both extremes, fits in the time."""
    within, result = dict(enumerate(box)), None
    for budget in (2**power for power in range(20, 30)):
        start = time.process_time()
        found = check.bounds(model, within=within, missing=False, budget=budget)
        if (seconds := time.process_time() - start) > SECONDS and result:
            break
        result = found.highest.value, found.high, seconds
        if found.exact:
            break
    return result


def theirs(fitted, box):
    import veritas  # It is compiled, and only this benchmark needs it.

    start = time.process_time()
    trees = veritas.get_addtree(fitted, silent=True)
    configuration = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
    configuration.stop_when_optimal = True
    intervals = [(at, veritas.Interval(*ends)) for at, ends in enumerate(box)]
    search = configuration.get_search(trees, intervals)
    while time.process_time() - start < SECONDS and not search.is_optimal():
        search.step_for(0.05, 100)
    found = search.current_bounds()
    return (
        found.atleast,
        max(found.atleast, found.best, found.top_of_open),
        time.process_time() - start,
    )


def table():
    """Each cell has the best value that was found, the proven limit, and the time."""
    yield "| Trees, depth | Rows | purerf | Veritas |\n|---|---|---|---|"
    rows, targets = make_friedman1(3000, 10, noise=1, random_state=0)
    near = [(value - RADIUS, value + RADIUS) for value in rows[0].tolist()]
    for count, depth in (20, 4), (100, 4), (100, 6):
        size = {"n_estimators": count, "max_depth": depth, "learning_rate": 0.1, "n_jobs": 1}
        fitted = xgboost.XGBRegressor(**size).fit(rows, targets)
        for name, box in (f"Within {RADIUS} of one", near), ("All", []):
            sides = ours(backends.load(fitted), box), theirs(fitted, box)
            cells = (f"{best:.2f}, {limit:.2f} ({seconds:.2g} s)" for best, limit, seconds in sides)
            yield f"| {count}, {depth} | {name} | {' | '.join(cells)} |"
