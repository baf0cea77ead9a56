"""The definition of purerf's models: pure, exact, and written to be read.

One idea a module. Read them in this order:

    data        what a model learns from
    keys        randomness as a pure function
    questions   what a branch may ask about a row
    tree        trees, and the one way to build and to consume them
    logarithms  exact entropies (its first paragraph is enough to go on)
    impurity    how mixed the targets are, and what a split gains
    splits      the questions that a node considers
    parameters  the choices left to the user
    search      the first best of them
    grow        stop, choose, partition, go on
    forest      many trees, each on its own bag of rows
    predict     from leaves to answers

That is the core. The rest of the family is built on it, and can be read in any order:

    prune       cost-complexity pruning
    extra       extra-trees: candidates drawn at random
    additive    models that add their trees up
    boost       gradient boosting
    adaboost    AdaBoost
    id3         one branch for each category
    optimal     the best small tree, which greed can miss
    models      all of these under one name
    errors      the names for bad input

Everything here takes checked input, and imports only the standard library and attrs.
The examples run as tests, and may use any name that these modules define, and `rf` for purerf.
"""
