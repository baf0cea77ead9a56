"""Growing trees: one loop, and a kernel for each kind of node.

A node is a *part*: a list of rows, and their exact statistics packed into one integer, its *sums*.
A *kernel* takes a part and returns its first best legal *division*: a question and two parts.
Read the modules in this order:

    loop          stop, choose, divide, go on
    solving       the loop, then pruning and renewal: `fast_search`
    search        what the loop asks of a node, and what is prepared once for all trees
    dispatch      which kernel a tree gets
    table         the features by column, with `byte_columns` and `float_columns` for two kernels
    statistics    the sums
    criteria      exact gains from the sums; `logarithms` and `second_order` have more
    problem       one tree's rows and limits, as the kernels read them
    kernels/      the best split of one node
    plain/        a quicker loop of its own, for the usual trees of a forest

`nodes` offers the same search one node at a time. `pruning`, `id3` and `optimal` are the fast
equals of the definitions that have those names.
"""
