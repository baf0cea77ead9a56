"""Converters, runtimes and explainers, each compared with the models that it takes.

A run gives one outcome for each model. A failure is named by the kind of model and the code.
"""

import sys
import warnings
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import shap
import xgboost

import purerf as rf
from purerf import check
from tests.peers.fitted import catboost_estimator, fitted, table
from tests.peers.runtimes import by_m2cgen, by_onnx_runtime, by_treelite, exported
from tests.scoreboard.outcomes import PREDICTIONS, SHAP_VALUES, Outcome, print_outcomes

FOREST = {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}

# Each kind's forms of table, and settings that change how it predicts, with their classes.
MODELS = {
    "forest": (["plain", "gaps"], []),
    "boosting": (["plain"], [(2, {"loss": "exponential"})]),
    "histogram": (["plain", "gaps", "coded"], [(0, {"loss": "poisson"})]),
    "xgboost": (
        ["plain", "gaps", "coded"],
        [(0, {"objective": "count:poisson"}), (0, {"booster": "dart", "rate_drop": 0.5})],
    ),
    "lightgbm": (
        ["plain", "gaps", "coded"],
        [(2, {"sigmoid": 2}), (0, {"reg_sqrt": True}), (0, {"zero_as_missing": True}), (0, FOREST)],
    ),
}
SCIKIT_LEARN, BOOSTERS = ["forest", "boosting", "histogram"], ["xgboost", "lightgbm"]

TIES = {"tied-label": "any of the tied classes is right"}
FLOAT32 = TIES | {"float32-threshold": "the converters' manual says that ONNX has only float32"}
DOUBLES = TIES | {"float64-input": "the caller is to round the inputs as the model's library does"}
RAW_SCORES = {"not-averaged": "they add up to its raw score, which for a forest is the sum"}


def models(kinds):
    for kind in kinds:
        forms, settings = MODELS[kind]
        for classes, form in product((0, 2, 3), forms):
            yield kind, fitted(kind, classes, form, max_depth=3)
        for classes, parameters in settings:
            name = f"{kind} with {next(iter(parameters))}"
            yield name, fitted(kind, classes, max_depth=3, **parameters)


def outcome(family, name, report):
    codes = {one.code for one in report.findings if one.accepted is None}
    return Outcome(family, report.status, [f"{name}: {code}" for code in sorted(codes)])


def converted(kinds, convert):
    """A model that a converter refuses is left out."""
    for name, model in models(kinds):
        try:
            result = convert(model)
        except Exception as error:
            print(f"{name} is refused: {error!r:.100}", file=sys.stderr)
        else:
            yield name, model, result


def deployed(kinds, convert, **options):
    for name, model, predict in converted(kinds, convert):
        yield outcome(PREDICTIONS, name, check.compare(model, predict, **options))


def probabilities_by_onnx(graph):
    """Its label is the runtime's own choice, for which the converter is not to blame."""
    run = by_onnx_runtime(graph)
    return lambda rows: run(rows)[-1]


def onnx_converter(kinds):
    def convert(model):
        return probabilities_by_onnx(exported(model))

    return deployed(kinds, convert, inputs="float32", accept=FLOAT32)


def onnx_runtime():
    """It is held to the graphs that it is given, whether or not those are right."""
    for name, _, graph in converted(MODELS, exported):
        with suppress(rf.UnsupportedError):
            report = check.compare(graph, by_onnx_runtime(graph), inputs="float32", accept=TIES)
            yield outcome(PREDICTIONS, name, report)


def explained(name, model, explain, background=None, **options):
    return outcome(SHAP_VALUES, name, check.compare_shap(model, explain, background, **options))


def by_shap(model, background=None):
    game = "tree_path_dependent" if background is None else "interventional"
    explainer = shap.TreeExplainer(model, background, feature_perturbation=game)
    return lambda rows: explainer(np.array(rows, float), check_additivity=False)


def shap_library():
    for name, model, explain in converted(MODELS, by_shap):
        yield explained(name, model, explain)
    for kind, background in product(MODELS, [table(0)[0][:10]]):
        model = fitted(kind, 0, max_depth=3)
        yield explained(f"{kind} with a background", model, by_shap(model, background), background)


def own_xgboost_values(model, rows):
    booster = model.get_booster()
    types = {"feature_types": booster.feature_types, "enable_categorical": True}
    return booster.predict(xgboost.DMatrix(np.array(rows, float), **types), pred_contribs=True)


def own_lightgbm_values(model, rows):
    return model.booster_.predict(np.array(rows, float), pred_contrib=True)


def own_values(kind, values_of, **options):
    for name, model in models([kind]):
        yield explained(name, model, partial(values_of, model), **options)


def own_catboost_values(model, rows):
    import catboost

    pool = catboost.Pool(np.array(rows, float))
    return model.get_feature_importance(pool, type="ShapValues", thread_count=1)


def catboost_export(model):
    with TemporaryDirectory() as folder:
        model.save_model(path := str(Path(folder, "model.onnx")), format="onnx")
        return probabilities_by_onnx(onnx.load(path))


def catboost_library():
    for classes, policy in product((0, 2, 3), ["SymmetricTree", "Depthwise", "Lossguide"]):
        model = catboost_estimator(classes, grow_policy=policy).fit(*table(classes))
        yield explained(policy, model, partial(own_catboost_values, model))
    for classes, parameters in (0, {}), (2, {}), (3, {}), (2, {"boost_from_average": True}):
        rows, targets = table(classes)
        targets = 1 * (rows[:, 1] > 5) if parameters else targets
        model = catboost_estimator(classes, **parameters).fit(rows, targets)
        report = check.compare(model, catboost_export(model), inputs="float32", accept=FLOAT32)
        yield outcome(PREDICTIONS, "export with a bias" if parameters else "export", report)


RUNS = {
    "skl2onnx": partial(onnx_converter, SCIKIT_LEARN),
    "onnxmltools": partial(onnx_converter, BOOSTERS),
    "onnxruntime": onnx_runtime,
    "treelite": partial(deployed, MODELS, by_treelite, accept=DOUBLES),
    "m2cgen": partial(deployed, MODELS, by_m2cgen, accept=DOUBLES),
    "shap": shap_library,
    "catboost": catboost_library,
    "xgboost": partial(own_values, "xgboost", own_xgboost_values),
    "lightgbm": partial(own_values, "lightgbm", own_lightgbm_values, accept=RAW_SCORES),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_outcomes(RUNS[sys.argv[1]]())
