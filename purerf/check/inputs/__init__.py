"""The rows that a check covers, and a few rows that stand for them all.

domains        the values that each feature accepts, and which of them are ordinary
values         a finite list that stands for a domain, and its subsets as bit masks
boxes          the sets of rows that reach a tree's nodes
ordinary_rows  rows that are spread over the thresholds
extremes       rows with extreme outputs, or extreme values
probes         rows that test every node
"""
