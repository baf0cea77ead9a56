"""Does a deployed model predict what the trained one does?

Ordinary rows almost never land on a threshold, so they miss most faults. These rows are built
from the model's own questions.

    values      the values worth trying for each feature
    probes      rows that carry those values to each node
    answers     what the backend said, in one form
    matching    whether that differs from the `reference`
    causes      why it differs
    compare     the run; `grouping` and `report` are its result
"""
