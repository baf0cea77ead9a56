"""Does a deployed model predict what the trained one does?

Ordinary rows almost never land on a threshold, so they miss most faults. The rows used here are
built from the model's own questions.

    domain, values   the inputs that a feature accepts, and a finite list that stands for them
    boxes            the sets of rows that reach a tree's nodes
    reference        the model's answers, and how far rounding could move them
    probes, scatter  the rows to try
    answers, command how the backend is asked
    matching         whether its answers differ from the model's
    causes, suspects, diagnosis, locating
                     why and where they differ
    compare, report  the check and its result
"""
