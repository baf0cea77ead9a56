"""Proofs over all inputs: two models are equivalent, and a model is monotone.

`spec.proofs` defines both properties by trying every row that matters. These modules reach the
same verdicts on large models, by reasoning about one or two trees at a time.

    search       whether a sum of trees is ever positive
    scores       the combinations of scores that decide a model's output
    steps        how the output moves as one feature rises
    monotone     the check of that
    pair         two models, and the inputs that both accept
    pairing      which tree of one model stands for which of the other
    differences  what is left when paired trees are subtracted
    bounding     how large the sum of those differences can be
    equivalent   the check, and the causes of any difference
    report       the results
"""
