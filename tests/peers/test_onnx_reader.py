"""The ONNX reader gives what ONNX Runtime gives, or refuses."""

from functools import partial
from itertools import product, starmap
from random import Random

import numpy as np
import pytest
from onnx import TensorProto, helper
from sklearn import pipeline, preprocessing

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import estimator, fitted, table
from tests.peers.runtimes import by_onnx_runtime, exported, to_onnx

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("kind", "form"),
    [
        *[(kind, "plain") for kind in ("forest", "boosting", "histogram")],
        *[(kind, form) for kind in ("xgboost", "lightgbm") for form in ("gaps", "coded")],
    ],
)
def test_converted_onnx_as_its_runtime_reads_it(kind, form, classes):
    graph = exported(fitted(kind, classes, form))
    report = check.compare(graph.SerializeToString(), by_onnx_runtime(graph))
    assert [finding for finding in report.findings if "tied" not in finding.cause] == []
    assert rf.loads(rf.dumps(backends.load(graph))) == backends.load(graph)


def stump(mode, newer, precision, missing, **more):
    names = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"]
    tensor = partial(helper.make_tensor, "", precision)
    if newer:
        members = {"membership_values": tensor([3], [0, 3, np.nan])} if mode == "MEMBER" else {}
        node = helper.make_node(
            *("TreeEnsemble", ["x"], ["y"]),
            domain="ai.onnx.ml",
            n_targets=1,
            tree_roots=[0],
            nodes_featureids=[0],
            nodes_modes=helper.make_tensor("", TensorProto.UINT8, [1], [names.index(mode)]),
            nodes_splits=tensor([1], [0.1]),
            nodes_missing_value_tracks_true=[missing],
            nodes_truenodeids=[0],
            nodes_trueleafs=[1],
            leaf_targetids=[0, 0],
            nodes_falsenodeids=[1],
            nodes_falseleafs=[1],
            leaf_weights=tensor([2], [5, 7]),
            **members | more,
        )
    else:
        node = helper.make_node(
            *("TreeEnsembleRegressor", ["x"], ["y"]),
            domain="ai.onnx.ml",
            n_targets=1,
            nodes_treeids=[0] * 3,
            base_values=[1.0],
            nodes_nodeids=[0, 1, 2],
            nodes_featureids=[0] * 3,
            nodes_values=[0.1, 0, 0],
            nodes_modes=[f"BRANCH_{mode}", "LEAF", "LEAF"],
            nodes_truenodeids=[1, 0, 0],
            nodes_falsenodeids=[2, 0, 0],
            nodes_missing_value_tracks_true=[missing, 0, 0],
            target_treeids=[0, 0],
            target_nodeids=[1, 2],
            target_ids=[0, 0],
            **{"target_weights": [5.0, 7.0]} | more,
        )
    x = helper.make_tensor_value_info("x", precision, [None, 1])
    y = helper.make_tensor_value_info("y", precision if newer else TensorProto.FLOAT, [None, 1])
    versions = [helper.make_opsetid("ai.onnx.ml", 5 if newer else 3), helper.make_opsetid("", 21)]
    return helper.make_model(
        helper.make_graph([node], "", [x], [y]), opset_imports=versions, ir_version=10
    )


@pytest.mark.parametrize("missing", [0, 1])
@pytest.mark.parametrize("precision", [TensorProto.FLOAT, TensorProto.DOUBLE])
@pytest.mark.parametrize(
    ("mode", "newer"),
    [(mode, newer) for mode in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ") for newer in (False, True)]
    + [("MEMBER", True)],
)
def test_every_onnx_comparison(mode, newer, precision, missing):
    graph = stump(mode, newer, precision, missing)
    report = check.compare(graph, by_onnx_runtime(graph), rows=[[0.1], [float(np.float32(0.1))]])
    assert (report.ok, report.reached) == (True, 3), report


def classifier(labels, weights, base, transform):
    """A stump whose leaves are nodes 1 and 2. Each weight is a leaf, a class and a number."""
    leaves, classes, numbers = zip(*weights)
    node = helper.make_node(
        *("TreeEnsembleClassifier", ["x"], ["label", "p"]),
        domain="ai.onnx.ml",
        classlabels_int64s=[10, 20, 30][:labels],
        nodes_treeids=[0] * 3,
        nodes_nodeids=[0, 1, 2],
        nodes_featureids=[0] * 3,
        nodes_values=[0.5, 0, 0],
        nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
        nodes_truenodeids=[1, 0, 0],
        nodes_falsenodeids=[2, 0, 0],
        class_treeids=[0] * len(weights),
        class_nodeids=leaves,
        class_ids=classes,
        class_weights=numbers,
        post_transform=transform,
        base_values=base or None,
    )
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, 1])
    label = helper.make_tensor_value_info("label", TensorProto.INT64, [None])
    p = helper.make_tensor_value_info("p", TensorProto.FLOAT, [None, labels])
    versions = [helper.make_opsetid("ai.onnx.ml", 3), helper.make_opsetid("", 21)]
    graph = helper.make_graph([node], "", [x], [label, p])
    return helper.make_model(graph, opset_imports=versions, ir_version=10)


def hand_built_classifiers():
    """Every mix of which classes each leaf mentions, signs, base values and transforms."""
    for labels, is_signed, transform in product((1, 2, 3), (0, 1), ("NONE", "LOGISTIC", "SOFTMAX")):
        mentions = [[0], [labels - 1], [0, 0], list(range(labels))]
        for first, second, bases in product(mentions, mentions, range(labels + 1)):
            places = [(1, one) for one in first] + [(2, one) for one in second]
            numbers = [-0.25 if is_signed else 0.125, 0.625, 0.375, 0.75, 0.0625, 0.875]
            weights = [(*place, number) for place, number in zip(places, numbers)]
            yield labels, weights, [0.03125, 0.5, -0.25][:bases], transform


def test_a_hand_built_classifier_is_read_as_it_runs_or_is_refused():
    accepted, rows = set(), [[0], [1]]
    for form in hand_built_classifiers():
        try:
            model = backends.load(graph := classifier(*form))
        except rf.UnsupportedError:
            continue
        labels, probabilities = by_onnx_runtime(graph)(rows)
        assert rf.predict(model, rows) == labels.tolist(), form
        assert np.allclose(rf.predict_proba(model, rows), probabilities, atol=1e-6), form
        accepted.add((form[0], form[3]))
    assert len(accepted) == 5  # Two labels take no softmax, and one label is never consistent.


def ensemble(trees, labels):
    """A leaf is a list of weights. A branch is (value, whether NaN is true, true side, false side).

    Each branch tests x for equality. Two sides that are the same object are written once.
    """
    nodes, weights = [], []
    for tree, root in enumerate(trees):
        listed = [root]
        for at, node in enumerate(listed):
            if isinstance(node, list):
                nodes.append((tree, at, 0, "LEAF", 0.0, 0, 0, 0))
                weights += [(tree, at, score, float(one)) for score, one in enumerate(node)]
                continue
            listed += [side for side in node[2:] if id(side) not in map(id, listed)]
            sides = [list(map(id, listed)).index(id(side)) for side in node[2:]]
            nodes.append((tree, at, 0, "BRANCH_EQ", float(node[0]), node[1], *sides))
    graph = classifier(labels, [(1, 0, 0.0)], [], "LOGISTIC" if labels == 2 else "SOFTMAX")
    names = "treeids nodeids featureids modes values missing_value_tracks_true truenodeids"
    columns = dict(zip([f"nodes_{one}" for one in [*names.split(), "falsenodeids"]], zip(*nodes)))
    columns |= zip(["class_treeids", "class_nodeids", "class_ids", "class_weights"], zip(*weights))
    stored = graph.graph.node[0].attribute
    kept = [one for one in stored if one.name not in columns]
    del stored[:]
    stored.extend([*kept, *starmap(helper.make_attribute, columns.items())])
    return graph


CODES = [[0], [1], [2], [3], [40], [1.5], [np.nan]]


def test_a_lone_leaf_is_read_after_a_chain_and_refused_before_it():
    chain = 1, 0, [-1], (3, 0, [-1], [-2])
    first, last = ensemble([[0], chain], 2), ensemble([chain, [0]], 2)
    assert check.compare(last, by_onnx_runtime(last), rows=CODES).ok
    with pytest.raises(rf.UnsupportedError, match="chain of equalities"):
        check.equivalent(first, last)


def chain_of_equalities(random, size, depth):
    """Its true sides are one node, or are built separately and often turn out alike."""
    if not depth:
        return [random.choice([-1, 2]) for _ in range(size)]
    side = partial(chain_of_equalities, random, size, depth - 1)
    chain, shared = side(), random.choice([None, side()])
    for value in random.sample([0, 1, 2, 3, 40], random.randint(1, 3)):
        chain = value, int(random.random() < 0.2), shared or side(), chain
    return chain


@pytest.mark.parametrize("labels", [2, 3])
def test_chains_of_equalities_are_read_as_they_run_or_are_refused(labels):
    random, accepted = Random(0), 0
    for _ in range(500):
        depths = random.choices([0, 1, 1, 2], k=2)
        trees = [chain_of_equalities(random, 1 if labels == 2 else 3, one) for one in depths]
        try:
            model = backends.load(graph := ensemble(trees, labels))
        except rf.UnsupportedError:
            continue
        expected = by_onnx_runtime(graph)(CODES)[1]
        assert np.allclose(rf.predict_proba(model, CODES), expected, atol=1e-6), trees
        accepted += 1
    assert accepted > 100


@pytest.mark.parametrize("shape", [[None, None], [None, "columns"], None])
def test_an_input_of_unknown_width(shape):
    rows, targets = table(0)
    model = estimator("tree", 0).fit(rows, targets)
    graph = exported(model)
    graph.graph.input[0].CopyFrom(helper.make_tensor_value_info("X", TensorProto.FLOAT, shape))
    assert rf.predict(backends.load(graph), rows) == pytest.approx(targets, abs=1e-5)
    assert len(backends.load(graph, n_features=6).schema.features) == 6
    with pytest.raises(rf.ParameterError, match="n_features must be from 4"):
        backends.load(graph, n_features=3)


def mixed_first():
    steps = preprocessing.Normalizer(), estimator("tree", 0)
    return to_onnx(pipeline.make_pipeline(*steps).fit(*table(0)), table(0)[0].astype("float32"))


def relabelled():
    graph = exported(fitted("forest", 3))
    (names,) = next(node for node in graph.graph.node if node.op_type == "ZipMap").attribute
    names.ints[:] = [2, 1, 0]
    return graph


older, newer = (partial(stump, "LEQ", is_newer, TensorProto.FLOAT, 0) for is_newer in (False, True))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (mixed_first, "Normalizer"),
        (relabelled, "ZipMap"),
        (lambda: older(aggregate_function="MAX"), "MAX"),
        (lambda: older(leaf_scales=[2.0]), "leaf_scales"),
        (lambda: newer(post_transform=2), "LOGISTIC"),
        (lambda: classifier(2, [(1, 1, 0.2), (2, 1, 0.7)], [], "NONE"), "second label"),
        (lambda: classifier(2, [(1, 0, 0.2), (1, 0, 0.7)], [], "NONE"), "two weights"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(source, name):
    with pytest.raises(rf.UnsupportedError, match=name):
        backends.load(source())


@pytest.mark.parametrize(
    ("build", "attribute", "numbers", "cause"),
    [
        (older, "target_nodeids", [1, 7], "node 7: .* no such leaf"),
        (older, "target_nodeids", [0, 2], "node 0: .* no such leaf"),
        (older, "nodes_falsenodeids", [1, 0, 0], "node 1: .* twice"),
        (older, "nodes_falsenodeids", [9, 0, 0], "node 9: there is no such node"),
        (older, "nodes_nodeids", [0, 1, 1], "node 1: .* twice"),
        (newer, "nodes_falsenodeids", [0], "not reached"),
        (newer, "leaf_targetids", [0, 1], "output that does not exist"),
    ],
)
def test_a_broken_tree_is_refused(build, attribute, numbers, cause):
    graph = build()
    next(one for one in graph.graph.node[0].attribute if one.name == attribute).ints[:] = numbers
    with pytest.raises(rf.ModelFileError, match=cause):
        backends.load(graph)
