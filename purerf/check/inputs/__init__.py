"""The rows that a check covers, and a few rows that stand for them all.

domains        the values that each feature accepts, and which of them are ordinary
within         the ranges that the user narrows a check to
frames         the values that a data frame's types hold, and rows as such a frame
columns_by_name  the features that a pipeline shares with its export
values         a finite list that stands for a domain, and its subsets as bit masks
boxes          the sets of rows that reach a tree's nodes
ordinary_rows  rows that are spread over the thresholds
extremes       rows with extreme outputs, or extreme values
probes         rows that test every node
shared_probes  fewer rows, which each test many nodes
"""
