"""The audit walks a backend's own tree over its training rows, and judges each node exactly.

Comparing two trees proves nothing, since ties make correct trees differ. Judging each node on
the rows that really reach it does.

    lessons     what each tree was meant to learn
    ledgers     exact gains for CART
    newton      exact gains for second-order boosting, on the `gradients` of each round
    views       the data as a backend's conventions let it see them
    rivals      the split that a node should have made
    judge       the verdict on one node
    audit       the walk, in its `setting`; `accounts` and `report` are its result
"""
