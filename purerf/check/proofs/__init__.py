"""Proofs over all inputs: of equivalence, of monotonicity, and of limits on an output.

`spec.proofs` defines each property by trying every row that matters. These modules reach the same
verdicts on large models, by reasoning about one or two trees at a time.

    search           where a sum of trees is highest
    contrasts        the combinations of scores that decide a model's output
    monotone_search  how the output moves as one feature rises
    monotone         the check of that
    shared_inputs    two models, and the inputs that both accept
    tree_matching    which tree of one model stands for which of the other
    differences      what is left when matched trees are subtracted
    bounding         how large the sum of those differences can be
    equivalent       the check, and the causes of any difference
    peaks            the highest output, or the largest difference of two models' scores
    bounds           the check that reports those
"""
