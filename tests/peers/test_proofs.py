"""The proofs on real models, with each counterexample confirmed by the real runtimes."""

from math import nan

import numpy as np
import pytest
from onnx import TensorProto, helper
from sklearn.datasets import load_breast_cancer

from purerf import backends, check
from purerf.cli.main import main
from purerf.spec.proofs.boxes import are_equivalent
from tests.check.handmade import faults, summed, with_tree
from tests.peers.fitted import BARE_LIGHTGBM, as_input, estimator, fitted, itself, table
from tests.peers.runtimes import by_onnx_runtime, exported

pytestmark = pytest.mark.filterwarnings("ignore")


def numbers(result, classes):
    """The numbers or the class probabilities in a runtime's result."""
    if not classes:
        return np.ravel(result)
    return np.array([list(row.values()) if isinstance(row, dict) else row for row in result[1]])


def real_gap(model, graph, classes, rows):
    rows = [[nan if value is None else value for value in row] for row in rows]
    ours, theirs = itself(model)(rows), by_onnx_runtime(graph)(rows)
    return np.abs(numbers(ours, classes) - numbers(theirs, classes)).max()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_default_xgboost_model_is_equivalent_to_its_export(classes):
    model = fitted("xgboost", classes, "gaps", n_estimators=100)
    report = check.equivalent(model, graph := exported(model))
    assert report.ok, report
    rows = np.float32(table(classes, "gaps", seed=1)[0]).tolist()
    assert real_gap(model, graph, classes, rows) <= report.bound < 1e-3


@pytest.mark.parametrize(
    ("kind", "classes", "form", "parameters", "code"),
    [
        ("forest", 0, "gaps", {}, "missing-value"),
        ("forest", 2, "gaps", {"max_depth": 4}, "missing-value"),
        ("histogram", 0, "plain", {}, "float32-threshold"),
        ("histogram", 0, "plain", {"loss": "poisson"}, "link"),
        ("lightgbm", 0, "plain", {}, "float32-threshold"),
        ("lightgbm", 2, "gaps", {}, "float32-threshold"),
        ("lightgbm", 3, "plain", {}, "float32-threshold"),
        ("lightgbm", 0, "plain", {"zero_as_missing": True}, "missing-marker"),
        ("lightgbm", 0, "coded", {}, "category-code"),
        ("lightgbm", 2, "plain", {"sigmoid": 2}, "link-factor"),
    ],
)
def test_an_export_that_differs_gives_rows_that_the_runtimes_confirm(
    kind, classes, form, parameters, code
):
    model = fitted(kind, classes, form, **parameters)
    report = check.equivalent(model, graph := exported(model))
    assert code in [finding.code for finding in report.findings], report
    for finding in report.findings:
        assert finding.code == "tied-label" or real_gap(model, graph, classes, [finding.row]) > 1e-5


@pytest.mark.parametrize(
    ("kind", "classes", "accepted"),
    [
        ("forest", 0, ["missing-value"]),
        ("forest", 2, ["missing-value", "tied-label"]),
        ("forest", 3, ["missing-value", "tied-label"]),
        ("boosting", 2, []),
        ("boosting", 3, []),
        ("histogram", 0, ["float32-threshold"]),
        ("lightgbm", 2, ["float32-threshold", "near-zero"]),
    ],
)
def test_an_export_passes_once_its_known_causes_are_accepted(kind, classes, accepted):
    model = fitted(kind, classes, **{"max_iter" if kind == "histogram" else "n_estimators": 20})
    graph, accept = exported(model), dict.fromkeys(accepted, "the converter is known for it")
    proof = check.equivalent(model, graph, accept=accept)
    assert proof.ok, proof
    report = check.compare(model, by_onnx_runtime(graph), inputs="float32", accept=accept)
    assert report.ok, report


def test_a_fault_at_any_node_of_a_model_or_of_its_export_is_found():
    model = fitted("xgboost", 0, "gaps", max_depth=2)
    both = [backends.load(model), backends.load(exported(model))]
    assert check.equivalent(*both, inputs="float64").ok
    for side, original in enumerate(both):
        for kind, at, tree in faults(original.trees[2]):
            pair = [*both[:side], with_tree(original, 2, tree), *both[side + 1 :]]
            alone = (summed(one, features=4) for one in (original.trees[2], tree))
            report = check.equivalent(*pair, inputs="float64")
            assert report.status == ("passed" if are_equivalent(*alone) else "failed"), (kind, at)


def test_a_float32_threshold_is_not_blamed_on_the_label():
    model = estimator("lightgbm", 2, n_estimators=100).fit(*load_breast_cancer(return_X_y=True))
    graph = exported(model)
    for report in (
        check.equivalent(model, graph),
        check.compare(model, by_onnx_runtime(graph), inputs="float32"),
    ):
        assert [finding.code for finding in report.findings] == ["float32-threshold"], report


def test_named_categories_are_matched_with_the_codes_of_an_export(tmp_path, capsys):
    rows, targets = table(0, "named")
    rows = rows.assign(d=rows["d"].cat.reorder_categories(list("gzabcef")))
    model = estimator("lightgbm", 0, min_data_per_group=5, cat_smooth=1).fit(rows, targets)
    model.booster_.save_model(text := tmp_path / "p.txt")
    (onnx := tmp_path / "p.onnx").write_bytes(exported(model).SerializeToString())
    accept = ["--accept=float32-threshold=known", "--accept=near-zero=known"]
    assert main(["compare", str(text), str(onnx), *accept]) == 0, capsys.readouterr()
    assert "categories of d were matched with their codes" in capsys.readouterr().out
    assert all("category" not in one.code for one in check.equivalent(onnx, text).findings)


def constrained(kind, directions):
    name = "monotone_constraints" if kind in ("xgboost", "lightgbm") else "monotonic_cst"
    return {name: tuple(directions) if kind == "xgboost" else directions}


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize(
    ("kind", "form", "more"),
    [
        ("forest", "plain", {}),
        ("histogram", "coded", {"max_iter": 30}),
        ("xgboost", "gaps", {"n_estimators": 30}),
        ("lightgbm", "coded", {"n_estimators": 30}),
        ("lightgbm", "plain", {"n_estimators": 30, "monotone_constraints_method": "intermediate"}),
    ],
)
def test_constrained_models_are_proven_and_others_refuted(kind, form, more, classes):
    directions = [1, -1, 0, 0]
    model = fitted(kind, classes, form, **more, **constrained(kind, directions))
    report = check.monotone(model, directions)
    assert report.ok, report
    free = fitted(kind, classes, form, **more)
    report = check.monotone(free, directions)
    assert report.status == "failed"
    for finding in report.findings:
        heights = numbers(itself(free)(as_input(finding.rows)), classes).reshape(2, -1)[:, -1]
        assert directions[finding.feature] * (heights[0] - heights[1]) > 0


def test_lightgbms_advanced_method_breaks_its_constraint():
    rows = np.array([(3, nan), (1, 0), (2, 1), (1, 0), (3, 1), (0, nan)])
    advanced = {"monotone_constraints": [1, 0], "monotone_constraints_method": "advanced"}
    model = estimator("lightgbm", 0, **BARE_LIGHTGBM, **advanced).fit(rows, [5, 0, 0, 4, 8, 8])
    (finding,) = check.monotone(model, {0: 1}).findings
    assert [row[1] for row in finding.rows] == [None, None]
    assert model.predict(as_input(finding.rows)).tolist() == pytest.approx([6.5, 5])


def test_zero_is_in_the_order_until_the_user_says_that_it_is_missing(tmp_path):
    model = estimator("lightgbm", 0, **BARE_LIGHTGBM, zero_as_missing=True)
    model.fit(np.array([[-1.0], [0], [1]]), [1, 9, 2]).booster_.save_model(path := tmp_path / "m")
    command = ["monotone", str(path), "--increasing", "0"]
    assert (main(command), main([*command, "--accept", "missing-marker=0 is unknown"])) == (3, 0)


def graph_of_stumps(stumps, base, labels, precision):
    """Each stump is the leaves on the two sides of x <= 0.5."""
    count, prefix = len(stumps), "class" if labels else "target"
    attributes = {
        "nodes_treeids": np.repeat(range(count), 3).tolist(),
        "nodes_nodeids": [0, 1, 2] * count,
        "nodes_featureids": [0, 0, 0] * count,
        "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"] * count,
        "nodes_values": [0.5, 0.0, 0.0] * count,
        "nodes_truenodeids": [1, 0, 0] * count,
        "nodes_falsenodeids": [2, 0, 0] * count,
        f"{prefix}_treeids": np.repeat(range(count), 2).tolist(),
        f"{prefix}_nodeids": [1, 2] * count,
        f"{prefix}_ids": [0, 0] * count,
        f"{prefix}_weights": np.ravel(stumps).tolist(),
        "base_values": [base],
    }
    results = [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, None])]
    if labels:
        attributes |= {"classlabels_int64s": labels, "post_transform": "LOGISTIC"}
        results.insert(0, helper.make_tensor_value_info("label", TensorProto.INT64, [None]))
    else:
        attributes["n_targets"] = 1
    operator, names = (
        f"TreeEnsemble{'Classifier' if labels else 'Regressor'}",
        [r.name for r in results],
    )
    node = helper.make_node(operator, ["x"], names, domain="ai.onnx.ml", **attributes)
    graph = helper.make_graph(
        [node], "stumps", [helper.make_tensor_value_info("x", precision, [None, 1])], results
    )
    versions = [helper.make_opsetid("", 15), helper.make_opsetid("ai.onnx.ml", 3)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8)


@pytest.mark.parametrize("labels", [[], [0, 1]])
@pytest.mark.parametrize("precision", [TensorProto.FLOAT, TensorProto.DOUBLE])
def test_what_is_proven_of_two_onnx_files_holds_in_the_runtime(labels, precision):
    """The second file has the base score as a tree, which changes the order of the additions."""
    random = np.random.default_rng(0)
    for _ in range(100):
        stumps = [(-0.3, 2.0), *random.choice([-0.3, -0.2, -0.1, 0.1, 0.2, 0.3], (3, 2))]
        base = float(random.choice([-0.1, 0.1, 0.3]))
        one = graph_of_stumps(stumps, base, labels, precision)
        other = graph_of_stumps([(base, base), *stumps[::-1]], 0.0, labels, precision)
        report = check.equivalent(one, other)
        ours, theirs = (by_onnx_runtime(graph)([[0], [1]]) for graph in (one, other))
        assert np.abs(ours[-1] - theirs[-1]).max() <= report.bound < 1e-5
        assert report.status != "failed" or (labels and any(ours[0] != theirs[0])), report
