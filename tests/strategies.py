"""Small data sets that are rich in ties, duplicates, missing values and extreme values."""

from math import inf, nextafter

from hypothesis import strategies as st

import purerf as rf

AWKWARD_NUMBERS = [
    *[-inf, -1.7e308, -5e-324, -0.0, 0, 5e-324, 1e-9, 3e-9, 0.1, 1e308, 1.7e308, inf],
    *[1, nextafter(1, 2), nextafter(nextafter(1, 2), 2), 2.0**53, 2**53 + 1, 2**53 + 2, 2**53 + 3],
]
finite = st.floats(allow_nan=False, allow_infinity=False)

NUMBERS = [
    st.integers(0, 2),
    st.integers(-9, 9),
    st.booleans(),
    st.floats(-10, 10),
    st.sampled_from(AWKWARD_NUMBERS),
    st.floats(allow_nan=False),
]
CATEGORIES = [st.sampled_from(letters) for letters in ("ab", "abcde", "abcdefghijklmn")]
LABELS = [st.booleans(), st.sampled_from("ab"), st.integers(0, 2), st.sampled_from("vwxyz")]
TARGETS = [
    st.integers(0, 3),
    st.sampled_from([0.1, 0.2, 0.3, 3.3]),
    st.integers(0, 3).map(lambda step: 1e9 + step),
    st.integers(0, 3).map(lambda step: 2**60 + step),
    st.sampled_from([0.0, 1.0, nextafter(1, 2), nextafter(1, 0), -1.0]),
    finite,
]
MILD_WEIGHTS = [st.just(1), st.just(1), st.integers(0, 3), st.sampled_from([0.25, 0.5, 1, 2.75])]
ANY_WEIGHTS = [
    *MILD_WEIGHTS,
    st.sampled_from([0.1, 0.2, 0.3]),
    st.sampled_from([1.0, nextafter(1, 2), nextafter(1, 0)]),
    st.sampled_from([1e-17, 1, 1e17]),
]
# Entropies of these take over a thousand digits to tell apart, so only tiny tables get them.
EXTREME_WEIGHTS = st.sampled_from([5e-324, 1e-200, 1, 1.7e308])

keys = st.builds(rf.Key, st.integers(0, 2**128 - 1)) | st.builds(
    rf.Key, st.just(0), st.integers(0, 9)
)


def build(task, rows, targets, weights=None):
    return getattr(rf, task)(rows, targets, weights=weights)


@st.composite
def datasets(
    draw,
    tasks=("classification", "regression"),
    values=(*NUMBERS, *CATEGORIES),
    labels=LABELS,
    targets=TARGETS,
    weights=ANY_WEIGHTS,
    sizes=(1, 14),
):
    """Each column first draws what kind of value it holds, so that its values collide."""
    task, size = draw(st.sampled_from(tasks)), draw(st.integers(*sizes))

    def column(kinds, may_be_missing=False):
        cells = draw(st.sampled_from(kinds))
        if may_be_missing and draw(st.integers(0, 2)) == 2:
            cells = st.one_of(cells, cells.map(lambda value: value), st.none())
        return draw(st.lists(cells, min_size=size, max_size=size))

    columns = [column(values, may_be_missing=True) for _ in range(draw(st.integers(1, 3)))]
    targets = column(labels if task == "classification" else targets)
    row_weights = column(
        [*weights, EXTREME_WEIGHTS] if weights is ANY_WEIGHTS and size < 6 else weights
    )
    return build(task, zip(*columns), targets, row_weights if any(row_weights) else None)


def criteria(data):
    return st.sampled_from(["gini", "entropy"] if data.schema.labels else ["squared_error"])


LIMITS = {
    "max_depth": st.integers(0, 4),
    "min_samples_split": st.integers(2, 6),
    "min_samples_leaf": st.integers(1, 4),
    "min_impurity_decrease": st.sampled_from([0.0, 1e-30, 0.01, 0.125, 0.25, 0.5]),
}


@st.composite
def cases(draw, data=None, limits=tuple(LIMITS), keyed=True):
    """A data set, and parameters of `fit_tree` that suit it."""
    data = draw(datasets() if data is None else data)
    optional = {name: LIMITS[name] for name in limits}
    optional["thresholds"] = st.sampled_from(["midpoint", "lower"])
    parameters = draw(st.fixed_dictionaries({"criterion": criteria(data)}, optional=optional))
    if keyed and draw(st.booleans()):
        width = len(data.schema.features)
        parameters |= {"key": draw(keys), "max_features": draw(st.integers(1, width))}
    return data, parameters


@st.composite
def forest_cases(draw, data=None):
    """A data set, and parameters of `fit_forest` that suit it."""
    data, parameters = draw(cases(data))
    parameters |= {"key": draw(keys), "n_estimators": draw(st.integers(1, 5))}
    sampling = [{}, {"bootstrap": False}, {"max_samples": 0.6}]
    voting = ["soft", "hard"] if data.schema.labels else ["soft"]
    return data, parameters | draw(st.sampled_from(sampling)) | {
        "voting": draw(st.sampled_from(voting))
    }


@st.composite
def boosting_cases(draw, tasks=("classification", "regression")):
    """A data set with targets of ordinary size, and parameters for either kind of boosting."""
    data = draw(datasets(tasks, weights=MILD_WEIGHTS, targets=TARGETS[:3]))
    parameters = {
        "n_estimators": st.integers(1, 4),
        "learning_rate": st.sampled_from([0.1, 0.5, 1]),
        "max_depth": st.integers(1, 3),
    }
    return data, draw(st.fixed_dictionaries(parameters))


def fitted(fit, strategy):
    return strategy.map(lambda case: fit(case[0], **case[1]))


def trees_and_forests():
    return fitted(rf.fit_tree, cases()) | fitted(rf.fit_forest, forest_cases())


def models():
    labelled = ["classification"]
    return st.one_of(
        trees_and_forests(),
        fitted(rf.fit_gradient_boosting, boosting_cases()),
        fitted(rf.fit_adaboost, boosting_cases(labelled)),
        datasets(labelled, CATEGORIES).filter(all_categorical).map(rf.fit_id3),
        datasets(labelled, NUMBERS).map(rf.fit_optimal_tree),
    )


def all_categorical(data):
    return all(feature.kind == "categorical" for feature in data.schema.features)


def new_rows(schema):
    """Rows that a model of this schema accepts, with values that it never saw."""
    numbers = st.one_of(st.none(), *NUMBERS)
    texts = st.one_of(st.none(), st.just("unseen"), *CATEGORIES)
    cells = [numbers if feature.kind == "numeric" else texts for feature in schema.features]
    return st.lists(st.tuples(*cells), min_size=1, max_size=6)
