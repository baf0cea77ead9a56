"""The definition of purerf's models: pure, exact, and written to be read.

The core is a decision tree and a random forest. Read its modules in this order:

    data        what a model learns from
    questions   what a branch may ask about a row
    tree        trees, and how to build and traverse them
    impurity    how mixed the targets are, and what a split gains
    splits      the ways to divide a node's samples
    subsets     the sets of categories that a node tries
    keys        randomness as a pure function
    limits      the parameters of one tree
    problem     everything that decides one tree
    choose      the best split of a node
    grow        stop, choose, divide, go on
    forest      many trees, each on its own sample of the rows
    predict     from leaves to a prediction

The rest is built on the core, and can be read in any order:

    other_criteria  absolute error and Poisson deviance
    monotone        predictions that never fall as a feature rises
    best_first      growth up to a limit on leaves
    prune           cost-complexity pruning
    search          growth, best-first growth and pruning, put together
    boosting/       gradient boosting, second-order boosting and AdaBoost
    sums            how a boosted model predicts
    other_trees/    extra-trees, ID3 and optimal trees
    explanations/   SHAP values and partial dependence
    model           one record for every kind of model
    boxes           equivalence and monotonicity over all rows
    training        what each tree of a model was to learn

These support the others: `arithmetic`, `logarithms` and `quantiles` compute without rounding,
`sources` and `table_format` record where a model and its data came from, and `errors` names the
kinds of bad input.

Everything here takes input that is already checked, and imports only the standard library and
attrs. Every example runs as a test, and can be pasted into Python as it stands.
"""
