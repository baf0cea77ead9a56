"""The fast equals of `purerf.spec.explanations`, and the inner loops of two analyses.

shap        SHAP values of a whole model, tree by tree
nodes       a tree prepared for that, and the rows grouped by their answers to its questions
cover       one tree's values in the cover game
background  one tree's values in the background game
dependence  partial dependence
shuffling   the outputs behind permutation importance
votes       the outputs behind out-of-bag scores
"""
