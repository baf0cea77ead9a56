"""Models as people really configure them get a verdict on every node, and no false alarm."""

import lightgbm
import numpy as np
import pytest
from sklearn.utils.class_weight import compute_sample_weight

from purerf import check
from tests.peers.audits.matrix import MATRIX
from tests.peers.audits.searching import SPLITS_CATEGORIES, configuration
from tests.peers.audits.tuned import TAKE_CATEGORIES, codes, real_table, trained

pytestmark = pytest.mark.filterwarnings("ignore")


def gain_found_by_lightgbm(model, arguments, finding):
    """Have LightGBM split the finding's rows as a root, on the feature that it had dropped."""
    rows, targets = real_table(arguments["classes"], arguments["gaps"], arguments["categories"])
    booster, size = model.booster_, model.booster_.num_model_per_iteration()
    weights = np.resize(
        1.0 if arguments.get("weights") is None else arguments["weights"], len(rows)
    )
    if arguments["classes"]:
        weights = weights * compute_sample_weight(model.class_weight, targets)
    parameters = booster.params | {"num_leaves": 2, "subsample_freq": 0, "colsample_bytree": 1}
    if parameters.pop("is_unbalance", False):
        parameters["scale_pos_weight"] = np.mean(targets == 0) / np.mean(targets == 1)
        weights = weights * max(1, 1 / parameters["scale_pos_weight"])
    # The first round starts from the base score, which is the first prediction at a rate of 0.
    start = lightgbm.train(
        booster.params | {"learning_rate": 1e-30},
        lightgbm.Dataset(rows, targets, weight=weights),
        1,
    )
    before = booster if finding.tree >= size else start
    scores = before.predict(rows, raw_score=True, num_iteration=max(finding.tree // size, 1))
    feature = next(
        at
        for at, name in enumerate(booster.feature_name())
        if finding.better.startswith(f"{name} ")
    )
    parameters |= {"interaction_constraints": [[feature]], "feature_fraction_bynode": 1}
    parameters |= {"feature_pre_filter": False, "num_iterations": 1}
    whole = lightgbm.Dataset(rows, targets, weight=weights, init_score=scores, params=parameters)
    stumps = lightgbm.train(parameters, whole.subset(finding.rows)).dump_model()["tree_info"]
    return stumps[finding.tree % size]["tree_structure"].get("split_gain", 0)


def assert_passed_or_truly_faulty(arguments):
    model, data = trained(**arguments)
    report = check.audit(model, data)
    assert not report.counts["unchecked"], report
    if codes(report) != {"dropped-feature"}:
        assert report.status == "passed", report
    elif "monotone_constraints" not in arguments:  # A root has no bounds to compare under.
        finding = report.findings[0]
        found = gain_found_by_lightgbm(model, arguments, finding)
        assert (
            found + model.min_split_gain
            >= 0.999 * finding.better_gain
            > 0.999 * finding.chosen_gain
        )


@pytest.mark.parametrize(("heading", "kind", "classes", "parameters"), MATRIX)
def test_the_matrix(heading, kind, classes, parameters):
    takes_categories = kind in TAKE_CATEGORIES or (
        SPLITS_CATEGORIES and kind in ("tree", "forest") and classes < 3
    )
    table = {"gaps": kind not in ("boosting", "adaboost"), "categories": takes_categories}
    assert_passed_or_truly_faulty({"kind": kind, "classes": classes} | table | parameters)


@pytest.mark.parametrize(
    "seed", [*range(51), *(pytest.param(seed, marks=pytest.mark.seeds) for seed in range(51, 600))]
)
def test_a_random_search_raises_no_false_alarm(seed):
    assert_passed_or_truly_faulty(configuration(seed))
