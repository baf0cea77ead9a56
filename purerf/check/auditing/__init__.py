"""The audit walks a model's own trees over its training rows, and judges each node exactly.

Comparing two trees proves nothing, since ties make correct trees differ. Judging each node on the
rows that really reach it does. A library's own ways arrive as a `backends.replay.Replay`, which
says what each tree was to learn.

What a node is, and what else it could have done:

    context            what the nodes of one tree have in common
    nodes              a node, with the rows that reach it
    scoring            its gains, its leaf and their rounding, for CART and for second order
    approximations     which thresholds a library certainly tried, with a bound for unknown `bins`
    alternatives       the best other split, under each approximation

The `judgement` of a node by each rule:

    leaves             Does a leaf hold the right value, and record the right size?
    limits             Is a split legal?
    splits             Is it among the best? If not, `excuses` tries the library's approximations.
    stops              Was a leaf right to stop? That may depend on `pruning_and_order`, and on
                       the `regrowth` of what was pruned.

From nodes to a `report`:

    trees              one tree's audit, where a fault becomes one of the `findings`
    running            all trees' audits, here or on an executor
    models             what concerns the whole model: its base score, tree count and `bags`
    draws              tests of the `trials` of random features, by the bound in `chance`
    random_thresholds  the trials of extra-trees, against `fresh_draws`
    precision          what the excuses cost together, in gain and in predictions
    causes             tested explanations of wrong leaves, from the `patterns` in each tree
    doubts             which findings rest on something unknown, and what was not covered
    audit              the entry point, which first puts the table in `alignment` with the model
"""
