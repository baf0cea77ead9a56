"""The textbook claims about trees and forests, each recomputed with the public functions.

A claim yields rows of what was measured, what was expected beforehand, and whether they agree.
Every key is a child of seed 0.
"""

import heapq
from collections import Counter
from functools import cache, partial
from itertools import pairwise, product
from math import log, log2
from statistics import mean

import purerf as rf
from purerf.analysis.sampling import fold_rows, held_out
from purerf.spec import forest as forests
from purerf.spec.keys import child
from purerf.spec.tree import fold, preorder

key = partial(rf.Key, 0)
cancer = cache(rf.breast_cancer)

TOP_FIVE = {
    "worst area",
    "worst concave points",
    "worst perimeter",
    "mean concave points",
    "worst radius",
}
SIZES = ["worst radius", "worst perimeter", "worst area"]


def within(claim, value, low, high, digits=4):
    return claim, f"{value:.{digits}f}", f"{low:g} to {high:g}", low <= value <= high


def bits(labels):
    return -sum(n / len(labels) * log2(n / len(labels)) for n in Counter(labels).values())


def definitions():
    left, right = "a" * 18 + "b" * 2, "a" * 12 + "b" * 28
    data = rf.classification([[0]] * 20 + [[1]] * 40, left + right)
    (split,) = rf.threshold_gains(data, 0, criterion="entropy")
    sides = [rf.classification([[0]] * len(side), side) for side in (left, right)]
    entropies = [rf.pruning_path(side, criterion="entropy")[0].impurity for side in sides]
    found = f"{entropies[0]:.3f}, {entropies[1]:.3f}, {split.gain:.6f}"
    expected = "0.469, 0.881, 0.256141"
    yield (
        "30 + 30 rows split into (18, 2) and (12, 28): entropies and gain",
        found,
        expected,
        found == expected,
    )

    shared = bits(data.rows) + bits(data.targets) - bits(list(zip(data.rows, data.targets)))
    claim = "Information gain is the mutual information of answer and label"
    yield claim, f"{split.gain:.6f}", f"{shared:.6f}", abs(split.gain - shared) < 1e-12

    gini, chance = (
        rf.pruning_path(sides[1])[0].impurity,
        mean(a != b for a, b in product(right, right)),
    )
    yield (
        "Gini impurity is the chance that two draws differ",
        f"{gini}",
        f"{chance}",
        gini == chance,
    )

    data = rf.select_features(rf.noisy_diagonal(key(0)), ["x"])
    at_midpoints = {point.gain for point in rf.threshold_gains(data, 0)}
    asked = [[[x <= step / 1000] for (x,) in data.rows] for step in range(1000)]
    anywhere = {
        p.gain
        for rows in asked
        for p in rf.threshold_gains(rf.classification(rows, data.targets), 0)
    }
    claim = "Gain is a step function: of 1,000 thresholds, those with a gain that no midpoint has"
    yield claim, f"{len(anywhere - at_midpoints)}", "0", anywhere <= at_midpoints

    tree = rf.fit_tree(cancer())
    nodes, edges = len(preorder(tree.root)), rf.to_dot(tree).count("->")
    yield "A tree of n nodes has n - 1 edges", f"{nodes}, {edges}", "n, n - 1", edges == nodes - 1


def questions_asked():
    labels = [x for x in range(8) for _ in range((x * 5) % 8 * 3 + 1)]
    tree = rf.fit_tree(rf.classification([[x] for x in labels], labels), criterion="entropy")
    _, asked = fold(
        tree.root, lambda leaf: (leaf.cover, 0), lambda _, a, b: (a[0] + b[0], sum(a + b))
    )
    entropy = bits(labels)
    yield (
        "A tree that identifies every label asks at least H questions",
        f"{asked:.3f}",
        f"{entropy:.3f} or more",
        asked >= entropy,
    )
    heap, huffman = sorted(Counter(labels).values()), 0
    while len(heap) > 1:
        heapq.heappush(heap, merged := heapq.heappop(heap) + heapq.heappop(heap))
        huffman += merged / len(labels)
    yield within(
        "Huffman's tree is within one bit of H",
        huffman,
        round(entropy, 3),
        round(entropy + 1, 3),
        3,
    )


def bootstrap():
    forest = rf.fit_forest(rf.noisy_diagonal(key(1)), key(2), n_estimators=1)
    bags = (
        forests.bootstrap(child(forest.training.key, index), range(60), 60) for index in range(4000)
    )
    held = mean(len(set(bag)) / 60 for bag in bags)
    # One bag's fraction has a deviation of 0.04, so this is five standard errors either way.
    yield within(
        "A bootstrap of 60 holds 1 - (1 - 1/n)^n = 0.6352 of the rows", held, 0.632, 0.6384
    )


def tree_correlation():
    train, test = rf.train_test_split(cancer(), key(3), 100)
    sets, found = rf.disjoint_parts(train, key(4), 8), []
    for features in 30, 5, 1:
        fit = partial(rf.fit_forest, max_features=features, n_estimators=40)
        found.append(rf.tree_correlation(fit, sets, test, key(5)))
    for name, claim in [
        ("correlation", "Trees are less correlated at `max_features` 30, 5, 1"),
        ("strength", "and each tree is worse"),
    ]:
        values = [getattr(one, name) for one in found]
        falling = all(a > b for a, b in pairwise(values))
        yield claim, ", ".join(f"{value:.3f}" for value in values), "falling", falling

    sets, test = diagonals(200), rf.noisy_diagonal(key(6), 100)
    formula = rf.tree_correlation(partial(rf.fit_forest, n_estimators=4), sets[:100], test, key(7))
    measured = rf.bias_variance(partial(rf.fit_forest, n_estimators=30), sets[100:], test, key(8))
    claim = "The variance of 30 trees, over r v + (1 - r) v / B from other training sets"
    yield within(claim, measured.variance / formula.variance_of(30), 0.8, 1.2, 2)


def diagonals(count):
    return [rf.noisy_diagonal(key(9, index)) for index in range(count)]


def cross_validation():
    """The folds are purerf's own, and each model is fitted once on each."""
    curves = {"tree": [], "bagging": [], "forest": []}
    fits = {
        "tree": rf.fit_tree,
        "bagging": partial(rf.fit_forest, max_features=None),
        "forest": partial(rf.fit_forest, n_estimators=200),
    }
    for index, rows in enumerate(fold_rows(cancer(), key(10), 5, 10)):
        train, test = held_out(cancer(), rows)
        for name, fit in fits.items():
            curves[name].append(rf.score_by_trees(fit(train, key(11, index)), test))
    tree, bagging, forest = (list(map(mean, zip(*by_fold))) for by_fold in curves.values())
    yield within("Breast cancer, 5 folds repeated 10 times: one tree", tree[0], 0.918, 0.933)
    yield within("The same: bagging, 100 trees", bagging[99], 0.950, 0.958)
    yield within("The same: forest, 100 trees", forest[99], 0.954, 0.963)
    leads = [forest[count - 1] - bagging[count - 1] for count in (1, 2, 3, 10, 100)]
    claim = "The forest's lead over bagging at 1, 2, 3, 10 and 100 trees"
    yield claim, ", ".join(f"{lead:+.4f}" for lead in leads), "above 0 from 10", min(leads[3:]) > 0
    yield within("Going from 50 to 200 trees gains little", forest[199] - forest[49], -0.005, 0.005)

    folds = [[curve[min(99, len(curve) - 1)] for curve in fold] for fold in zip(*curves.values())]
    ranked = sum(one < other < last for one, other, last in folds)
    claim = "One 80/20 split is too coarse: folds that rank tree < bagging < forest"
    yield claim, f"{ranked} of 50", "not all", ranked < 50


def importance():
    forest = rf.fit_forest(cancer(), key(12), n_estimators=200)
    top = dict(Counter(rf.impurity_importance(forest)).most_common(5))
    found = ", ".join(f"{name} {part:.2f}" for name, part in top.items())
    agrees = top.keys() == TOP_FIVE and all(0.05 <= part <= 0.19 for part in top.values())
    yield "The top five by impurity, 200 trees", found, "these five, each 0.05 to 0.19", agrees

    correlations = rf.feature_correlations(cancer(), "pearson")
    pairs = sorted(correlations[pair] for pair in zip(SIZES, SIZES[1:] + SIZES[:1]))
    found, expected = ", ".join(f"{value:.4f}" for value in pairs), "0.9776, 0.9840, 0.9937"
    yield "Worst radius, perimeter and area are correlated", found, expected, found == expected

    train, test = rf.train_test_split(cancer(), key(13), 0.2)
    fit, groups = partial(rf.fit_forest, n_estimators=200), rf.correlated_groups(train)
    measure = partial(rf.permutation_importance, fit(train, key(14)), test, key(15), n_repeats=30)
    largest = max((spread.mean for spread in measure().values()), key=abs)
    yield within(
        "So permutation importance is near zero for all: the largest", largest, -0.02, 0.02
    )
    name = next(name for name, members in groups.items() if SIZES[0] in members)
    yield within("It is large for their group", measure(groups=groups)[name].mean, 0.05, 1)
    again = rf.representative_importance(fit, train, test, key(16), n_repeats=30)
    yield within("and for its one representative", again[name].mean, 0.05, 1)


def row_id():
    signal = rf.noisy_diagonal(key(17), 1000, noise=0.25)
    rows = [(y > x, row) for row, (x, y) in enumerate(signal.rows)]
    train, test = rf.train_test_split(rf.classification(rows, signal.targets), key(18), 0.5)
    forest = rf.fit_forest(train, key(19), n_estimators=30)
    claim = "Impurity importance favours many distinct values: a row ID, beside a real 0 or 1"
    yield within(claim, rf.impurity_importance(forest)["x1"], 0.5, 1, 2)
    shuffled = rf.permutation_importance(forest, test, key(20), n_repeats=30)["x1"].mean
    yield within("Held-out permutation importance does not", shuffled, -0.05, 0.05, 3)


def rescaling():
    train, test = rf.noisy_diagonal(key(21)), rf.noisy_diagonal(key(22), 1000)
    logged = lambda rows: [tuple(map(log, row)) for row in rows]  # noqa: E731
    for claim, rows, thresholds, none in [
        ("Taking logs changes no answer on the training rows", train.rows, "midpoint", True),
        ("It does change answers on 1,000 new rows", test.rows, "midpoint", False),
        ('With `thresholds="lower"` it changes none', test.rows, "lower", True),
    ]:
        before = rf.predict(rf.fit_tree(train, thresholds=thresholds), rows)
        refitted = rf.fit_tree(
            rf.classification(logged(train.rows), train.targets), thresholds=thresholds
        )
        changed = sum(a != b for a, b in zip(before, rf.predict(refitted, logged(rows))))
        yield claim, f"{changed} changed", "0" if none else "some", (changed == 0) == none


def xor():
    sets = [rf.xor(key(23, index)) for index in range(300)]
    greedy = sum(rf.score(rf.fit_tree(data, max_depth=2), data) == 1 for data in sets)
    yield within(
        "Greedy growth is blind to XOR: perfect at depth 2, of 300 scattered sets", greedy, 0, 15, 0
    )
    optimal = sum(rf.score(rf.fit_optimal_tree(data), data) == 1 for data in sets)
    yield "The optimal tree of depth 2 is not", f"{optimal}", "300", optimal == 300


def noisy_diagonal():
    tests = [rf.noisy_diagonal(key(24, index), 1000) for index in range(100)]
    for claim, fit, expected in [
        ("Noisy diagonal, mean of 100 sets: depth 3", partial(rf.fit_tree, max_depth=3), 0.761),
        ("The same: depth 8", partial(rf.fit_tree, max_depth=8), 0.750),
        (
            "The same: 30 trees of depth 8",
            partial(rf.fit_forest, n_estimators=30, max_depth=8),
            0.792,
        ),
    ]:
        pairs = enumerate(zip(diagonals(100), tests))
        found = mean(rf.score(fit(train, key(25, index)), test) for index, (train, test) in pairs)
        yield within(claim, found, round(expected - 0.015, 3), round(expected + 0.015, 3), 3)


def model_size():
    for name, data in [
        ("noisy diagonal", rf.noisy_diagonal(key(26), 600)),
        ("breast cancer", cancer()),
    ]:
        sweep = partial(rf.sweep, rf.fit_forest, data=data, key=key(27), n_repeats=2)
        full, coarse = sweep("min_samples_leaf", [1, 20])
        (fewer,) = sweep("n_estimators", [round(100 * coarse.leaves / full.leaves)])
        each = [point.saved_bytes / point.leaves for point in (full, coarse, fewer)]
        found = ", ".join(f"{size:.0f}" for size in each)
        yield (
            f"Size follows the leaves, {name}: bytes a leaf in three forests",
            found,
            "within 20%",
            max(each) < 1.2 * min(each),
        )
        claim = f"Leaves of 20 cost less accuracy than as few leaves from fewer trees, {name}"
        found = f"{coarse.test.mean:.3f} against {fewer.test.mean:.3f} ({fewer.value} trees)"
        yield claim, found, None, coarse.test.mean >= fewer.test.mean


def bias_and_variance():
    sets = [rf.noisy_diagonal(key(28, index), 200) for index in range(40)]
    clean = rf.noisy_diagonal(key(29), 500, noise=0)

    def pruned(data, key):
        return rf.fit_tree(data, ccp_alpha=rf.choose_ccp_alpha(data, key).alpha)

    fits = [partial(rf.fit_tree, max_depth=1), pruned, rf.fit_tree]
    stump, middle, deep = (rf.bias_variance(fit, sets, clean, key(30)) for fit in fits)
    for claim, values in [
        (
            "Squared bias falls from a stump to a pruned tree to a deep one",
            [one.squared_bias for one in (stump, middle, deep)],
        ),
        ("A deep tree's variance is above a pruned one's", [deep.variance, middle.variance]),
        ("A deep tree's error is above a pruned one's", [deep.error, middle.error]),
    ]:
        yield (
            claim,
            ", ".join(f"{v:.3f}" for v in values),
            "falling",
            values == sorted(values, reverse=True),
        )


QUICK = [definitions, questions_asked, bootstrap, row_id, rescaling]
SLOW = [
    tree_correlation,
    cross_validation,
    importance,
    xor,
    noisy_diagonal,
    model_size,
    bias_and_variance,
]


def line_for(claim, found, expected, holds):
    """A row with nothing expected is a question, and either answer is a result."""
    verdict = "yes" if holds else "no" if expected is None else "**no**"
    return f"| {claim} | {found} | {expected or 'open'} | {verdict} |"
