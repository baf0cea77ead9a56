"""The audit walks a model's own trees over its training rows, and judges each node exactly.

Comparing two trees proves nothing, since ties make correct trees differ. Judging each node on the
rows that really reach it does. A library's own ways arrive as a `backends.plan.Plan`.

    audit         the entry point, and how the results of all trees become a `report`
    alignment     the user's table, in the model's columns and labels
    tasks         what each tree was to learn
    places        a tree's nodes, with their rows and their margins for rounding, in its `context`
    views         which thresholds a library certainly tried, with a bound for unknown `bins`
    alternatives  the best split that a node had, under each view
    splits        the verdict on a choice of split, or on stopping
    limits        the verdict on a split's legality
    leaves        the verdict on a leaf's value and size
    shape         best-first growth and pruning, which depend on the whole tree
    trees         one tree's audit, where a `judgement` of a fault becomes one of the `findings`
    models        what concerns the whole model: its base score, tree count and `bags`
    running       all trees' audits, here or on an executor
    causes        tested explanations of wrong leaves, from the `patterns` in each tree
    draws         tests of the random features and thresholds, by the bound in `chance`
"""
