"""Explanations of a model, defined in exact arithmetic. Read the modules in this order:

linear      what is explained: a model's weighted sum of leaves, before any link
shapley     SHAP values: each feature's contribution to one row's sum
dependence  partial dependence: the mean output when some features are fixed

docs/explanations.md states the same definitions as numbered rules.
"""
