"""The conformance kit: purerf's laws, run against any backend that has an adapter.

`laws` is the table of all laws. Each `law` joins a kind of model, a check and its cases.

A check calls the backend as its `subject`, and raises `violations` of its `expectations`:

    tree_checks      by `brute_force`, from which `right_trees` lists every right tree
    bag_checks       a forest's bags and votes
    draw_checks      a forest's draws of features
    boosting_checks  both kinds of boosting
    ladder_checks    any model, at every size on a `ladder`

The cases keep to what the backend supports:

    small_tables, ensemble_tables          at most 8 rows, with one difficulty at a time
    identical_tables                       for a backend that claims the specification's very models
    ladder_tables, ensemble_ladder_tables  of any size, with one obvious split
    race_tables                            of any size, with many close ones

The run:

    conform    the public functions
    searching  make `attempts` until one fails, for `shrinking` to cut down
    report     the result, with failures grouped and ordered by their `symptoms`
    saved      the files of a failure and of a baseline

The backend runs in another process, for as long as the kit has `patience`:

    isolation  a Python adapter, in a child
    protocol   a program in any language, which is sent `messages`
"""
