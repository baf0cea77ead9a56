"""Boosting: trees are grown one after another, each to correct the trees before it.

losses        what a prediction costs, with its gradient and its hessian
other_losses  absolute error, quantile, Huber, Poisson, gamma and Tweedie
rounds        the loop, and what each round's trees are to learn
renewal       leaves that are recomputed after a tree is grown
second_order  XGBoost's gain and leaves, as a criterion
bins          a few thresholds for each feature, in place of all of them
stopping      the best round on held-out data
adaboost      boosting by reweighting the rows
"""
