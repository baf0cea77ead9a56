"""Print saved models of every kind. Every Python must print the same bytes."""

import purerf as rf
from purerf.spec.keys import draws

SIZE = 300


def saved_models():
    a, b, c, d = (draws(rf.Key(seed), 1000, SIZE) for seed in range(4))
    rows = [
        (x / 7, None if y < 100 else y * 1e-3, f"level {z % 12}", "abcde"[z % 5], 2**53 + x % 9)
        for x, y, z in zip(a, b, c)
    ]
    numbers = [(x + y + z % 12 * 50 + noise) / 10 for x, y, z, noise in zip(a, b, c, d)]
    for weights in None, [0.1 + noise % 7 / 3 for noise in d]:
        data = rf.regression(rows, numbers, weights=weights)
        yield rf.fit_forest(data, rf.Key(1), n_estimators=3)
        yield rf.fit_extra_trees(data, rf.Key(1), n_estimators=3, ccp_alpha=1)
        yield rf.fit_gradient_boosting(data, rf.Key(1), n_estimators=5, subsample=0.5)
        yield rf.fit_tree(data, criterion="absolute_error", max_leaf_nodes=9)
        yield rf.fit_tree(data, criterion="poisson", max_depth=4, monotonic_cst=[1, -1, 0, 0, 0])
        for loss in "squared_error", "quantile", "huber":
            settings = {"loss": loss, "max_bins": 16, "colsample_bytree": 0.7, "reg_alpha": 0.5}
            yield rf.fit_newton_boosting(data, rf.Key(1), n_estimators=5, **settings)
        for classes in 2, 5:
            data = rf.classification(rows, [int(y) % classes for y in numbers], weights=weights)
            yield rf.fit_tree(data, criterion="entropy", min_impurity_decrease=0.004)
            yield rf.fit_forest(data, rf.Key(2), n_estimators=3, min_samples_leaf=2)


if __name__ == "__main__":
    print(*map(rf.dumps, saved_models()))
