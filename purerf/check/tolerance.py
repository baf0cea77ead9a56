"""Every bound that decides whether a difference is rounding or a fault, and why it is so large."""

# The most that one rounding can change a number by, relative to its size.
FLOAT32_ROUNDING = 2.0**-24
FLOAT64_ROUNDING = 2.0**-53

# What one operation may cost a backend that computes in doubles. It is the precision of twelve
# printed digits, which also covers any library's exp and log.
DOUBLE_ROUNDING = 2.0**-40

# One difference stands clear of another if it is this many times as large. Rounding errors of one
# backend vary from row to row, but seldom by three binary digits.
CLEARLY = 8


# Predictions.


def sum_error(terms: int, magnitude: float, rounding: float) -> float:
    """The most that rounding can change a sum by, if its terms' sizes add up to `magnitude`.

    Each addition rounds once, in any order. Storing the leaves, storing their weights, multiplying
    the two and dividing by the number of trees each cost one more rounding of the whole.
    """
    return (terms + 4) * rounding * magnitude


def last_digits(size: float, rounding: float) -> float:
    """What the last operations may cost an output: a power, a sum, a division and a cast."""
    return 4 * rounding * size


def link_error(size: float, rounding: float) -> float:
    """Both sides apply the link, so its own error is that of the last digits, twice."""
    return 2 * last_digits(size, rounding)


def printing_error(places: int, size: float) -> float:
    """Half of the last decimal place that is printed, but no more than six digits would lose."""
    return min(0.5 * 10.0**-places, 16 * FLOAT32_ROUNDING * size)


def magnitude_without_offset(magnitude: float, spread: float) -> float:
    """An offset that all outputs have, such as a date, may cost at most four binary digits."""
    return min(magnitude, 16 * spread)


# SHAP values. A library builds each from products along a path, so it rounds many times more often
# than a prediction does. This covers two roundings at each level of a path 32 levels deep.
SHAP_ROUNDINGS = 64

# Leaves can be far larger than any SHAP value, and then their rounding alone would hide a wrong
# explanation. So a value must also be right to the fourth digit, the last that charts show.
SHAP_DIGITS = 1e-4


def shap_row_error(row_size: float, typical_size: float, score_size: float) -> float:
    """The most that any of a row's values may be off by. The sizes are totals of its values."""
    return SHAP_DIGITS * (row_size + typical_size) + SHAP_ROUNDINGS * FLOAT64_ROUNDING * score_size


def shap_feature_error(leaf_size: float, score_size: float) -> float:
    """What float32 can cost one feature's value, from the leaves below that feature's questions."""
    return SHAP_ROUNDINGS * (FLOAT32_ROUNDING * leaf_size + FLOAT64_ROUNDING * score_size)


# Proofs. A converter may round a leaf, round a weight, multiply the two, and round again.
LEAF_ROUNDING = 4 * FLOAT32_ROUNDING


def leaf_noise(largest_leaf: float) -> float:
    """What a leaf of nearly zero may be off by, when a file has twelve digits for its tree.

    However large the other leaves are, they excuse no more than the ninth decimal place.
    """
    return min(DOUBLE_ROUNDING * largest_leaf, 1e-9)
