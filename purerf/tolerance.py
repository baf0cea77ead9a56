"""The bounds that decide whether a difference is rounding or a fault, and why each is so large.

Every check takes its bounds from here. How finely each library rounds is data, in its
`backends.Profile`.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from math import exp, inf, isclose, isfinite, log, remainder, sqrt
from typing import NamedTuple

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

# An error is material if it exceeds this fraction of the outputs' typical spread. For outputs that
# are normally distributed, that is about a fortieth of a standard deviation.
MATERIAL_ERROR = 0.05

# The typical spread is this quantile of the distances between distinct outputs. An offset does not
# change it, and it stays small until half of the outputs are outliers.
SPREAD_QUANTILE = 0.25

# Outputs that cancel to nearly 0 differ by rounding alone. So in an audit their spread is at least
# this fraction of the targets', of which a material error is still 80 float32 roundings.
LEAST_SPREAD = 1e-4

# A spread is found among this many evenly ranked outputs, whose 2,000 distances settle one digit.
SPREAD_SAMPLE = 64

# A backend's usual error is this quantile of its errors, so a fault on a few rows cannot raise it.
USUAL_QUANTILE = 0.75

# Two outputs that are a spread apart can change places if each moves by half of it. Rounding that
# is usually so large has erased the model, even if it is just what float32 gives.
ERASING_ERROR = 0.5

# A backend computes in doubles if it matches this fraction of the answers to all their digits.
# Float32 matches almost none, and another order of addition in doubles still matches most.
MATCHED_IN_DOUBLES = 0.25

# A straight line fits the errors at a few distinct outputs by luck, but not at this many.
LEAST_FOR_A_LINE = 16

# A value is beside a threshold if it is within 16 float32 roundings of it, which covers a cast of
# each and a threshold that is printed with seven digits. Near zero, it is four of float32's steps.
BESIDE, BESIDE_ZERO = 16 * FLOAT32_ROUNDING, 2.0**-147

# A mistake that changes every row must explain this fraction of the mismatches on ordinary rows.
# The rest leave room for a second fault at a few nodes.
NEARLY_ALL = 0.9

# A probability within this of 0 or 1 is saturated: a leaf moves it 13 times less than at a half.
SATURATED = 0.02


def typical_spread(numbers: Iterable[float]) -> float:
    """How far apart two numbers typically are. It is 0 if they differ only in their last digits.

    >>> from purerf.tolerance import typical_spread
    >>> typical_spread([1000, 1002, 1004, 1e8])
    2
    """
    distinct = sorted(set(filter(isfinite, numbers)))
    pairs = combinations(distinct[:: max(1, len(distinct) // SPREAD_SAMPLE)], 2)
    noise = last_digits(1, FLOAT64_ROUNDING)
    gaps = sorted(high - low for low, high in pairs if high - low > noise * abs(high))
    return gaps[int(len(gaps) * SPREAD_QUANTILE)] if gaps else 0


def spread_of_outputs(outputs: Iterable[Iterable[float]], *, are_probabilities: bool) -> float:
    """It is that of the column that varies most, and infinite if none does.

    Class probabilities have no offsets or outliers, so their spread is their whole range.
    """
    spreads = (
        max(column) - min(column) if are_probabilities else typical_spread(column)
        for column in zip(*outputs)
    )
    return max(spreads, default=0) or inf


def spread_over_rows(outputs: Sequence[float]) -> float:
    """The spread of a table's outputs, or that of their middle 80% if it is less.

    In a forest, one outlier can make most of the distinct outputs, though few rows have them.
    """
    tenth = len(outputs) // 10
    middle = sorted(outputs)[tenth : len(outputs) - tenth]
    return min(typical_spread(numbers) or inf for numbers in (outputs, middle))


def sum_error(terms: float, magnitude: float, rounding: float) -> float:
    """The most that rounding can change a sum by, if its terms' sizes add up to `magnitude`.

    Each addition rounds once, in any order. Storing the leaves, storing their weights, multiplying
    the two and dividing by the number of trees each cost one more rounding of the whole.
    """
    return (terms + 4) * rounding * magnitude


def likely_roundings(terms: int, replayed: float) -> float:
    """How many roundings the additions of a float32 sum can plausibly add up to.

    Independent errors have a standard deviation of at most sqrt(terms / 3) roundings, and this
    allows seven of those. Equal or tiny terms all round the same way, so it also allows twice the
    most that was seen when purerf added the same terms in float32.
    """
    return max(4 * sqrt(terms), 2 * replayed)


def last_digits(size: float, rounding: float) -> float:
    """What the last operations may cost an output: a power, a sum, a division and a cast."""
    return 4 * rounding * size


def link_error(size: float, rounding: float) -> float:
    """Both sides apply the link, so its own error is that of the last digits, twice."""
    return 2 * last_digits(size, rounding)


def printing_error(places: int, size: float) -> float:
    """Half of the last decimal place that is printed, but no more than six digits would lose."""
    return min(0.5 * 10.0**-places, 16 * FLOAT32_ROUNDING * size)


def magnitude_without_offset(magnitude: float, score_range: float) -> float:
    """An offset that all outputs have, such as a date, may cost at most four binary digits."""
    return min(magnitude, 16 * score_range)


def may_be_a_complement(probability: float) -> bool:
    """Whether a number could be 1 - p or 1/2 - p in float32, to the six digits that `%g` prints.

    Those are multiples of 2 ** -25, so that is all the precision that a small probability has.
    """
    return abs(remainder(probability, FLOAT32_ROUNDING / 2)) <= 1e-5 * abs(probability)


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

# A link's slope is bounded at a score this much beyond the largest, which covers the rounding of a
# float32 sum of 100,000 trees.
BEYOND_THE_LARGEST_SCORE = 1.01


def leaf_noise(largest_leaf: float) -> float:
    """What a leaf of nearly zero may be off by, when a file has twelve digits for its tree.

    However large the other leaves are, they excuse no more than the ninth decimal place.
    """
    return min(DOUBLE_ROUNDING * largest_leaf, 1e-9)


# The audit. Each `rounding` below is a profile's, and so is relative to what is added up.

# Casts, gaps and rounding may lose this fraction of the root's impurity, and no more. It would
# change R squared in the third decimal place, which is the last that people compare models by.
MATERIAL = 0.001

# Bins of unknown edges may excuse the loss of this fraction of the impurity at a root. To lose more
# is to move the predictions by over a tenth of the targets' standard deviation.
UNKNOWN_BINS_COST = 0.01

# The chance that a family of tests of chance blames a sound model. An audit has at most three
# families, so a million audits raise one false alarm with a chance of under 1%.
FALSE_ALARM = 1e-9

# Draws that are this unlikely do not fail, and do not pass. The bound on the chance is loose, so
# this leaves about one sound model in a thousand undecided.
SUSPICION = 1e-2

# A leaf of extra-trees is a hit if its chance to stop was at most one of these. The first shows
# many slightly unlikely stops, and the last a single one.
STOP_CHANCES = 0.25, 1e-2, 1e-4, 1e-8

# A small extra-tree is ranked in groups of these sizes, with fresh trees. Likewise the first shows
# a slight fault in many trees, and the last a gross fault in three.
TREE_GROUPS = 2, 8, 64

# A node of a small extra-tree is ranked in a group of this size, with fresh draws. If it drew half
# the features that it should, this shows in about half as many nodes as a group of two needs.
NODE_GROUP = 6

# A target is an outlier if it is this many typical spreads from the median. That is about eight
# standard deviations of normal noise.
OUTLIER = 17


def impurity_error(rounding: Fraction, weight: Fraction, term: Fraction) -> Fraction:
    """A CART gain is a difference of sums, in which each unit of weight adds at most `term`."""
    return rounding * weight * term


class RoundedSums(NamedTuple):
    """A second-order node's sums, with the sizes that their rounding is in proportion to."""

    gradient: float
    divisor: float
    """The sum of the hessians, and the L2 penalty."""
    gradient_size: float
    divisor_size: float
    """What the divisor's rounding is in proportion to, besides the divisor itself."""


def step_error(rounding: float, sums: RoundedSums) -> float:
    """A step is G / H. Its error, times H, is the error in G plus the step times that in H."""
    step = abs(sums.gradient) / sums.divisor
    return rounding * (sums.gradient_size + step * sums.divisor_size) / sums.divisor


def score_error(rounding: float, sums: RoundedSums, gain: float) -> float:
    """A gain is the sides' scores less the node's, and a score is the square of G / sqrt(H).

    An error e in that ratio moves a score s by 2 e sqrt(s) + e ** 2. The error in H, and storing
    the score, move it in proportion to itself.
    """
    score = sums.gradient**2 / sums.divisor + gain
    relative = rounding * (1 + sums.divisor_size / sums.divisor)
    error = rounding * sums.gradient_size / sqrt(sums.divisor)
    return relative * score + 2 * error * sqrt(score) + error**2


def largest_class_step_error(step: float, rate: float) -> float:
    """Probabilities that round to 0 or 1 can void a step, or make it that of a pure leaf.

    A pure leaf's step is 1 / p, which is at most 2 for the class that is already the likelier.
    """
    return abs(step) + 2 * rate


def side_weight_error(rounding: float, size: float, node_weight: float) -> float:
    """A side's weight is a sum of this size, or else the node's weight less the other side's.

    Libraries subtract in doubles, so the node's weight adds only a thousandth as much rounding.
    """
    return rounding * (size + node_weight / 1000)


def adds_up_exactly(hessian: float) -> bool:
    """Multiples of 1/1024, such as whole weights, add up without rounding in any library."""
    return hessian * 1024 % 1 == 0


def cover_error(cover: float) -> float:
    """Files keep a weight to six digits or in float32, and one side's is the rest of its parent's.

    So a leaf's cover is right to four digits, or to a float32 rounding or two of the whole.
    """
    return 1e-4 * cover + 2 * FLOAT32_ROUNDING


def float32_midpoint_error(middle: float) -> float:
    """The midpoint of two float32 values is rounded to one, and a reader moves it by one step."""
    return 4 * FLOAT32_ROUNDING * abs(middle) + 2.0**-148


def float32_resolves(low: float, high: float) -> bool:
    """Whether a range holds over 8,000 float32 values, so that draws from it are nearly even."""
    return inf > high - low > 1e-3 * max(abs(low), abs(high))


def stored_base_error(rounding: float, base: float, link: str) -> float:
    """A base score that is kept in the leaves is cast to float32, and then added to each step.

    Under a link it is a logarithm, so the rounding of the mean moves it in proportion to 1.
    """
    size = abs(base) if link == "identity" else abs(base) + 1
    return min(rounding, 4 * FLOAT32_ROUNDING) * size


def recorded_rate_error(rate: float) -> float:
    """Files keep a rate to six digits, so one that fills them may be off by this fraction."""
    return 0.0 if float(f"{rate:.5g}") == rate else 5e-6


def mean_base_error(rounding: float, base: float, deviation: float) -> float:
    """A mean or a quantile is rounded when it is kept, and its terms were when they were added up.

    Libraries find it by one boosting step in float32, which may cost one more decimal digit.
    """
    return rounding * (abs(base) + 10 * deviation)


def linked_base_error(rounding: float, base: float) -> float:
    """Likewise for a logarithm of a mean, whose terms deviate by about the mean itself."""
    return 10 * rounding * (1 + abs(base))


def probability_base_error(base: float) -> float:
    """A base that is kept as a float32 probability p moves by its rounding over 1 - p.

    That divisor is about exp(-base), and is no less than the rounding. A few operations round it.
    """
    return 4 * FLOAT32_ROUNDING * exp(min(base, -log(FLOAT32_ROUNDING)))


def tree_weight_error(rounding: float, weight: float) -> float:
    """AdaBoost's row weights are rounded again in every round. This covers a thousand rounds."""
    return 1000 * rounding * (1 + abs(weight))


# Weights and sums that went through float32 agree to six digits.
FLOAT32_DIGITS = 1e-6

# A tree's weight in AdaBoost is about twice its lead over chance, relative to chance. Rounding the
# weights of a million rows in doubles can make a lead of this size.
USELESS_TREE = 1e-9

# Two learning rates that leaves imply are one rate if they agree to three digits. A leaf's
# tolerance reaches the fourth where its gradients nearly cancel.
SAME_RATE = 1e-3

# Candidates' gains are floats, so those this near to a floor are kept, to be compared exactly.
NEAR_MISS = 1e-9


# Replays of a library's own steps.

# A float32 sum that is this near to a limit may be rounded to either side of it, so both are tried.
NUDGES = (1 - 1e-6, 1 + 1e-6)

# Likewise for a sum of losses in doubles, over up to a million rows.
LOSS_NUDGES = (1 - 1e-9, 1 + 1e-9)

# A bag that gives the leaves to three digits ends the search for it. The audit then judges them.
SAME_LEAF = 1e-3

# A reader is tried against its library, which may add a hundred trees or apply its link in float32.
READER_ROUNDING = 1e-5


def may_be_sorted_either_way(one: float, other: float) -> bool:
    """A category's key is a ratio of two sums, each of up to about a hundred float32 roundings."""
    return isclose(one, other, rel_tol=1e-5, abs_tol=1e-9)


def fullest_bin(max_bin: int) -> float:
    """XGBoost's sketch fills a bin most unevenly, to twice an even fill. This adds an eighth.

    Even two bins must then leave a fifth of the weight on the other side of their edge.
    """
    return min(2.25 / max_bin, 0.8)


# The conformance kit. Its small tables have sums of about 16 terms, each rounded once. In doubles,
# a backend may instead print twelve digits.
SMALL_SUM_ROUNDING = {"float32": 1e-6, "float64": 1e-12}

# A backend that declines more than this fraction of a law's cases has chosen its own examination.
MOST_DECLINED = 0.5

# A probability this near to a half may be on either side of it after a few rounds in float32.
TIED_PROBABILITY = 10 * SMALL_SUM_ROUNDING["float32"]


def answer_error(precision: str, rows: int, trees: int, largest_target: float) -> float:
    """Each tree adds a rounding. So does each row in doubles, in which all libraries sum leaves."""
    summed = trees * FLOAT32_ROUNDING if precision == "float32" else (rows + trees) * 2**-52
    return max(SMALL_SUM_ROUNDING[precision], summed) * largest_target


def count_error(precision: str, trees: int) -> float:
    """How far a mean of up to 2,000 trees, times their number, may be from a whole count of trees.

    It is their number times the error of one answer, which itself grows with their number. It stays
    well below the 0.5 that would make a count unclear.
    """
    return (0.01 if precision == "float32" else 1e-6) * max(1, trees / 513) ** 2


def is_a_hang(waited: float, seconds_before: float, growth: float) -> bool:
    """Whether a case that is `growth` times as large as the one before it cannot be merely slow.

    A plain search takes quadratic time, and a busy machine may make that ten times as long.
    """
    return waited > 10 * growth**2 * seconds_before
