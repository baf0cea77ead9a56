"""Extensions of the core's tree. Each stands by itself.

other_criteria   absolute error and Poisson deviance
several_targets  one tree that predicts a tuple of numbers
monotone         predictions that never fall as a feature rises
best_first       growth up to a limit on leaves
prune            cost-complexity pruning
extra_trees      each feature proposes one random split
id3              one child for each category
optimal          the best small tree, which greedy growth can miss
parameters       a problem that may ask for any of these
solution         a tree, and what its splits gained
"""
