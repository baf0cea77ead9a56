"""The conformance kit: purerf's laws, run against any backend that has an adapter.

What a law is
    law           a sentence, a check and its cases
    subject       the backend, as a check calls it
    expectations  what many checks expect: certain answers, a clean audit, a faithful model
    brute_force   a second opinion on small tables, from which `right_trees` lists every right tree

The laws on small `tables`
    tree_laws, three_laws, option_laws   for any right tree, whatever its ties and thresholds
    ensemble_laws, draw_laws             for any right forest, whatever its random stream
    boosting_laws, newton_laws           for both kinds of boosting
    exact_laws, exact_cases              for a backend that claims the specification's very models

The laws on a `ladder` of sizes
    ladder_laws, ensemble_ladder_laws    on `ladder_tables`

The run
    conform       the public functions
    searching     find a failure, for `shrinking` to cut down
    report        the result, with failures grouped by their `symptoms`
    protocol      a backend in another language
"""
