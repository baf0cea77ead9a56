"""The definition of purerf's models: pure, exact, and written to be read.

A decision tree grows like this, and `grow.py` says the same in Python:

    grow(samples):
        if the samples all have one target, or a limit is reached: return a leaf
        choose the question that divides them into the two least mixed groups
        return a branch with that question, grow(the yes group) and grow(the no group)

A random forest grows many such trees, each on a random sample of the rows, and averages them.
The core spells that out. Read its modules in this order:

    data        what a model learns from
    questions   what a branch may ask about a row
    tree        trees (after `Branch`, the rest is traversal, and can be skipped)
    impurity    how mixed the targets are, and what a split gains
    limits      the parameters of one tree
    splits      the ways to divide a node's samples
    subsets     the sets of categories that a node tries (skip it if all features are numbers)
    keys        randomness as a pure function (its first paragraph is enough)
    problem     everything that decides one tree
    choose      the best split of a node
    grow        stop, choose, divide, go on
    predict     from leaves to a prediction
    forest      many trees, each on its own sample of the rows

On a first reading, pass over `bounds`, `bins` and `splitter`. They are the hooks for later modules,
and by default they do nothing. In the code, `@frozen` makes an immutable data class, and `evolve`
copies one with changes. In the examples, a string such as "abb" stands for three values.

The rest extends the core:

    other_criteria  absolute error and Poisson deviance
    monotone        predictions that never fall as a feature rises
    best_first      growth up to a limit on leaves
    prune           cost-complexity pruning
    other_trees/    extra-trees, ID3 and optimal trees
    search          all of those, put together
    sums            how a boosted model predicts
    model           one record for every kind of model
    boosting/       gradient boosting, second-order boosting and AdaBoost
    training        what each tree of a model was to learn
    explanations/   SHAP values and partial dependence
    boxes           when two models are equivalent, and when one is monotone

These support the others: `arithmetic`, `logarithms` and `quantiles` compute without rounding,
`sources` and `table_format` record where a model and its data came from, and `errors` names the
kinds of bad input.

Everything here takes input that is already checked, and imports only the standard library and
attrs. Every example runs as a test, and has its own imports. In them, `search=rf.literal_search`
runs the code in this package, in place of the faster code in `purerf.fast`.
"""
