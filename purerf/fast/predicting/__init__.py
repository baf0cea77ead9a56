"""Predicting: `walks` serves every model, and `bitsets` is quicker for small forests."""
