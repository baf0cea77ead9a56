"""The same answers as `purerf.spec`, sooner. Property tests hold the two equal.

A node's split is found in up to three steps. The first two only discard, each by a proven
bound, so the third sees every candidate that could win or tie:

    screen      in a large node of two classes, discard whole ranges without sorting
    sweep       score the remaining thresholds in floats, and keep those near the best
    merit       decide among those in integers

`tallies` is the integer arithmetic, `subsets` lists categorical candidates, and `search` joins
the steps. `predict` and `bitsets` speed up prediction.
"""
