"""A small model of every kind that each release could read from another library."""

import catboost
import lightgbm
import numpy as np
import onnxmltools
import pandas as pd
import skl2onnx
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import ensemble, tree

import purerf as rf
from tests.release import cases

gappy = np.array([(a, b, "pqrs".index(c)) for a, b, c in cases.ROWS], dtype=float)
full, y = np.nan_to_num(gappy), np.array(cases.NUMBERS)
two, three = (y > 18).astype(int), np.digitize(y, [15, 21])
frame = pd.DataFrame(cases.ROWS, columns=cases.NAMES).astype({"kind": "category"})
rows = [*full[:8].tolist(), (None, None, None), (-1e30, 0.0, 7), (70.5, 2, 1.5)]
few = {"n_estimators": 2, "max_depth": 2, "random_state": 0}
light = few | {"min_child_samples": 2, "min_data_per_group": 2, "verbose": -1}


def version_1():
    forest = ensemble.RandomForestClassifier(**few).fit(full, three)
    booster = xgboost.XGBClassifier(**few).fit(gappy, two)
    histogram = ensemble.HistGradientBoostingRegressor(
        loss="poisson", max_iter=2, min_samples_leaf=3, categorical_features=[2]
    )
    on_arrays = {
        "scikit_learn_tree": tree.DecisionTreeRegressor(max_depth=3).fit(gappy, y),
        "scikit_learn_forest": forest,
        "scikit_learn_extra_trees": ensemble.ExtraTreesRegressor(**few).fit(full, y),
        "scikit_learn_bagging": ensemble.BaggingRegressor(
            tree.DecisionTreeRegressor(max_depth=2), 2, max_features=2, random_state=0
        ).fit(full, y),
        "scikit_learn_boosting": ensemble.GradientBoostingClassifier(**few).fit(full, three),
        "scikit_learn_exponential": ensemble.GradientBoostingClassifier(
            loss="exponential", **few
        ).fit(full, two),
        "scikit_learn_histogram": histogram.fit(gappy, y),
        "xgboost_two_classes": booster,
        "xgboost_softmax": xgboost.XGBClassifier(gamma=0.1, **few).fit(gappy, three),
        "xgboost_missing_zero": xgboost.XGBRegressor(missing=0, **few).fit(full, y),
        "xgboost_categories": xgboost.XGBRegressor(
            enable_categorical=True, feature_types=["q", "q", "c"], **few
        ).fit(gappy, y),
        "lightgbm_sigmoid": lightgbm.LGBMClassifier(sigmoid=2, **light).fit(gappy, two),
        "lightgbm_zero_as_missing": lightgbm.LGBMRegressor(
            zero_as_missing=True, reg_sqrt=True, **light
        ).fit(full, y, categorical_feature=[2]),
        "lightgbm_forest": lightgbm.LGBMRegressor(
            boosting_type="rf", subsample=0.6, subsample_freq=1, **light
        ).fit(gappy, y),
        "onnx_forest": skl2onnx.to_onnx(forest, full[:1].astype("float32")),
        "onnx_booster": onnxmltools.convert_xgboost(
            booster, initial_types=[("X", FloatTensorType([None, 3]))]
        ),
    }
    for name, source in on_arrays.items():
        yield name, rf.backends.load(source), rows
    named = xgboost.XGBRegressor(enable_categorical=True, **few), lightgbm.LGBMRegressor(**light)
    for name, estimator in zip(["xgboost_frame", "lightgbm_frame"], named):
        yield name, rf.backends.load(estimator.fit(frame, y)), cases.NEW_ROWS


def version_2():
    """The new readers, and the models whose record of training is new."""
    quiet = {"iterations": 2, "depth": 2, "verbose": 0, "allow_writing_files": False}
    stump, rising = tree.DecisionTreeClassifier(max_depth=1), (1, 0, 0)
    draws = {"subsample": 0.7, "colsample_bytree": 0.7}
    stopped = xgboost.XGBRegressor(n_estimators=9, max_depth=2, early_stopping_rounds=1)
    on_arrays = {
        "catboost_numbers": catboost.CatBoostRegressor(**quiet).fit(gappy, y),
        "catboost_nested": catboost.CatBoostClassifier(grow_policy="Lossguide", **quiet).fit(
            gappy, three
        ),
        "scikit_learn_adaboost": ensemble.AdaBoostClassifier(stump, n_estimators=3).fit(
            full, three
        ),
        "scikit_learn_balanced": ensemble.RandomForestClassifier(
            class_weight="balanced_subsample", monotonic_cst=rising, **few
        ).fit(full, two),
        "scikit_learn_huber": ensemble.GradientBoostingRegressor(
            loss="huber", subsample=0.7, **few
        ).fit(full, y),
        "scikit_learn_histogram_gamma": ensemble.HistGradientBoostingRegressor(
            loss="gamma", max_iter=2, min_samples_leaf=5, monotonic_cst=rising
        ).fit(gappy, y),
        "xgboost_tuned": xgboost.XGBRegressor(
            objective="reg:tweedie", monotone_constraints=rising, reg_alpha=0.1, **draws, **few
        ).fit(gappy, y),
        "xgboost_dart": xgboost.XGBClassifier(booster="dart", rate_drop=0.5, **few).fit(gappy, two),
        "xgboost_stopped_early": stopped.fit(gappy, y, eval_set=[(gappy, y[::-1])], verbose=False),
        "lightgbm_tuned": lightgbm.LGBMClassifier(
            subsample_freq=1, class_weight={0: 2}, **draws, **light
        ).fit(gappy, three),
        "lightgbm_quantile": lightgbm.LGBMRegressor(objective="quantile", **light).fit(gappy, y),
        "onnx_lightgbm": onnxmltools.convert_lightgbm(
            lightgbm.LGBMRegressor(**light).fit(gappy, y),
            initial_types=[("X", FloatTensorType([None, 3]))],
        ),
    }
    for name, source in on_arrays.items():
        yield name, rf.backends.load(source), rows
    ordered = frame.astype({"kind": pd.CategoricalDtype(list("sqpr"), ordered=True)})
    estimator = lightgbm.LGBMRegressor(**light).fit(ordered, y)
    yield "lightgbm_ordered", rf.backends.load(estimator), cases.NEW_ROWS
