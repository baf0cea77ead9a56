"""The definition of purerf's models: pure, exact, and written to be read.

A decision tree grows like this, and `grow.py` says the same in Python:

    grow(samples):
        if the samples all have one target, or a limit is reached: return a leaf
        choose the question that divides them into the two least mixed groups
        return a branch with that question, grow(the yes group) and grow(the no group)

A random forest grows many such trees, each on a random sample of the rows, and averages them.
The files in this folder are the core, which spells that out. Each builds only on those before it:

    data        what a model learns from
    questions   what a branch may ask about a row
    tree        trees
    limits      the parameters of one tree
    splits      the ways to divide a node's samples
    impurity    how mixed the targets are, and what a split gains
    subsets     the sets of categories that a node tries
    keys        randomness as a pure function
    problem     everything that decides one tree
    choose      the best split of a node
    grow        stop, choose, divide, go on
    predict     from leaves to a prediction
    forest      many trees, each on its own sample of the rows

The folders extend the core. Read them in the order in which they are listed:

    advanced_trees/   more criteria, constraints, pruning, and other ways to grow a tree
    boosting/         gradient boosting, second-order boosting and AdaBoost
    forest_uses/      quantiles, proximities and outliers
    complete_models/  all of those put together, and one record for every kind of model
    explanations/     SHAP values and partial dependence
    proofs/           when two models are equivalent, and when one is monotone

`support/` defines no algorithm. It has exact arithmetic, errors, and records of where a model or a
table came from.

In the code, `@frozen` makes an immutable data class, and `evolve` copies one with changes. In the
examples, a string such as "abb" stands for three values. Every example runs as a test, and has its
own imports. In them, `search=rf.literal_search` runs the code in this package, in place of the
faster code in `purerf.fast`.

Everything here takes checked input, and imports only the standard library and attrs.
"""
