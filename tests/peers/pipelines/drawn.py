"""Random pipelines before each of the libraries, and frames that test every threshold."""

from math import inf, isfinite, nextafter

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from sklearn import preprocessing as steps
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from purerf.backends.float32 import float32_at_most, next_float32
from purerf.backends.replaying import thresholds_in
from tests.peers.fitted import estimator

SIZE = 120
NUMBERS, POSITIVE, TEXT, CODES = ["centred", "far"], ["amount"], ["colour"], ["code"]


def loans(seed, dtype="float64", size=SIZE):
    """A frame with gaps, ties, zeros and a column that nothing reads, and its targets."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"row {number}" for number in range(size)],
            "centred": random.normal(size=size).round(1).astype(dtype),
            "colour": random.choice(list("abcde"), size, p=[0.4, 0.3, 0.2, 0.07, 0.03]),
            "far": random.normal(700, 50, size).astype(dtype),
            "amount": random.lognormal(3, 2, size).round().astype(dtype),
            "code": random.integers(1, 5, size),
        }
    )
    targets = frame.centred + frame.far / 50 + np.log1p(frame.amount) + frame.code % 2
    targets += (frame.colour == "b") * 2
    for name in "centred", "colour", "amount":
        gaps = random.random(size) < 0.1
        frame.loc[gaps, name] = np.nan
        targets += gaps
    return frame, targets.to_numpy(float)


def ordinary(last, **joining):
    """The pipeline that most projects have."""
    numbers = make_pipeline(SimpleImputer(), steps.StandardScaler())
    categories = steps.OneHotEncoder(handle_unknown="ignore")
    parts = (numbers, NUMBERS + POSITIVE), (categories, TEXT + CODES)
    return make_pipeline(make_column_transformer(*parts, **{"sparse_threshold": 0} | joining), last)


def _optional(strategy):
    return st.none() | strategy


IMPUTERS = st.builds(
    SimpleImputer,
    strategy=st.sampled_from(["mean", "median", "most_frequent", "constant"]),
    add_indicator=st.booleans(),
)
SCALERS = st.one_of(
    st.builds(steps.StandardScaler, with_mean=st.booleans()),
    st.builds(steps.MinMaxScaler, clip=st.booleans()),
    st.builds(steps.RobustScaler),
    st.builds(steps.MaxAbsScaler),
)
BINS = st.builds(
    steps.KBinsDiscretizer,
    st.just(4),
    encode=st.sampled_from(["ordinal", "onehot", "onehot-dense"]),
    strategy=st.just("uniform"),
)
FUNCTIONS = st.sampled_from([np.log1p, np.sqrt, np.negative]).map(steps.FunctionTransformer)
ENCODERS = st.one_of(
    st.builds(
        steps.OneHotEncoder,
        handle_unknown=st.sampled_from(["ignore", "error", "infrequent_if_exist"]),
        drop=st.sampled_from([None, "first"]),
        max_categories=st.sampled_from([None, 3]),
        sparse_output=st.booleans(),
    ),
    st.builds(steps.OrdinalEncoder, encoded_missing_value=st.just(-2)),
    st.builds(
        steps.OrdinalEncoder,
        handle_unknown=st.just("use_encoded_value"),
        unknown_value=st.sampled_from([-1, np.nan]),
    ),
    st.builds(steps.TargetEncoder, target_type=st.just("continuous")),
)


def _chain(*parts):
    listed = [part for part in parts if part is not None]
    return make_pipeline(*listed) if listed else "passthrough"


@st.composite
def pipelines(draw):
    """Unfitted, for the frames of `loans`."""
    kind = draw(st.sampled_from(["forest", "boosting", "histogram", "xgboost", "lightgbm"]))
    imputers = IMPUTERS if kind == "boosting" else _optional(IMPUTERS)
    numbers = st.tuples(imputers, _optional(SCALERS)) | st.tuples(
        IMPUTERS, _optional(SCALERS), BINS
    )
    positive = st.tuples(imputers, _optional(FUNCTIONS), _optional(SCALERS))
    fill = st.builds(SimpleImputer, strategy=st.sampled_from(["most_frequent", "constant"]))
    first = make_column_transformer(
        (_chain(*draw(numbers)), NUMBERS),
        (_chain(*draw(positive)), POSITIVE),
        (_chain(draw(fill if kind == "boosting" else _optional(fill)), draw(ENCODERS)), TEXT),
        (_chain(draw(_optional(ENCODERS | SCALERS))), CODES),
        sparse_threshold=0 if kind == "histogram" else draw(st.sampled_from([0, 1])),
    )
    later = st.builds(VarianceThreshold, st.just(0.05)) | st.builds(steps.MaxAbsScaler)
    limits = {"max_depth": 4} | ({"min_child_samples": 3} if kind == "lightgbm" else {})
    return _chain(first, draw(_optional(later)), estimator(kind, 0, **limits))


def at_thresholds(model, frame, seed):
    """The frame's rows, with values changed to each side of each threshold, or to rare ones."""
    random, changes = np.random.default_rng(seed), []
    thresholds = thresholds_in(model.trees)
    for at, (feature, takes) in enumerate(zip(model.schema.features, model.ranges)):
        dtype = frame[feature.name].dtype
        values = [*feature.categories, None, *(["new"] if dtype.kind == "O" else [0, 9])]
        for threshold in filter(isfinite, thresholds.get(at, ())):
            if dtype == "float32":
                values += (below := float32_at_most(threshold)), next_float32(below, 1)
            elif dtype == "float64":
                values += threshold, nextafter(threshold, inf)
        possible = (one for one in values if one is not None or dtype.kind != "i")
        changes += ((feature.name, one) for one in possible if one in takes)
    rows = frame.iloc[random.integers(len(frame), size=8 * len(changes))].reset_index(drop=True)
    columns = {name: rows[name].tolist() for name in rows}
    for row, (name, value) in enumerate(changes * 8):
        columns[name][row] = np.nan if value is None else value
    return pd.concat([frame, pd.DataFrame(columns).astype(frame.dtypes)], ignore_index=True)
