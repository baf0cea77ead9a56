"""Predicting. `predictor` chooses among three methods, which give the same answers.

walks    one row at a time, for every model
bitsets  one row at a time, quicker for small forests
batches  many rows at once

`neighbours` finds the rows that share a leaf.
"""
