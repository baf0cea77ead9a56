"""What trees can do besides predicting a target. Each file stands by itself.

neighbours  a forest as weights on its training rows: quantiles and proximities
isolation   trees that find outliers, with no target at all
"""
