"""Boosting: trees are grown one after another, each to correct the trees before it.

    sums          how a boosted model predicts
    losses        what a prediction costs, with its gradient and its hessian
    rounds        the loop, and what each round's trees are to learn
    second_order  XGBoost's gain and leaves, as a criterion
    bins          a few thresholds for each feature, in place of all of them
    renewal       leaves that are refitted after a tree is grown
    overshoot     leaves that are clipped, because their Newton step goes too far
    other_losses  absolute error, quantile, Huber, Poisson, gamma and Tweedie
    stopping      the best round on held-out data
    adaboost      boosting by reweighting the rows

Two methods share the loop. Both give a leaf a Newton step, and they differ in how they split:

    Name                   Function               `method`     Splits are chosen by
    gradient boosting      fit_gradient_boosting  "residuals"  the gradients alone
    second-order boosting  fit_newton_boosting    "newton"     the gradients and the hessians
"""
