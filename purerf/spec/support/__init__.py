"""What the definitions use, and that defines no algorithm itself.

arithmetic, logarithms, quantiles  computing without rounding
errors                             the kinds of bad input
source, table_format               where a model and its data came from
ties                               the labels that other libraries give to tied probabilities
"""
