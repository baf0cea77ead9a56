"""A convention fails until it is declared, and is then tested as that convention."""

import random
from collections import Counter
from math import nextafter

import pytest
from attrs import evolve

import purerf as rf
from purerf import backends, check
from tests.check.gallery import WRONG_TREES, toy
from tests.check.sweeper import Sweeper, returning, sweeper
from tests.check.toy import Toy

pytestmark = pytest.mark.slow


def declaring(adapter, **fields):
    of_profile = {
        name: fields.pop(name) for name in list(fields) if hasattr(backends.TEXTBOOK, name)
    }
    profile = evolve(backends.DOUBLE_PRECISION, **of_profile)
    supports = check.Supports(largest={"rows": 600}, **fields)
    return evolve(adapter, supports=supports, profile=profile)


def run(adapter, laws):
    return check.conform(adapter, laws=laws.split(), examples=40)


def stopping_at_zero_gain(self, rows):
    question = Sweeper.choose(self, rows)
    sides = [[], []]
    for row in rows if question else ():
        sides[self.goes_left(question, self.value_of(question["feature"], row))].append(row)
    gain = question and sum(self.score(self.sums(one)) for one in sides) - self.score(
        self.sums(rows)
    )
    return question if question and gain > 1e-9 else None


def never_alone(self, *given):
    return (one for one in Sweeper.candidates(self, *given) if len(one[0]) > 2)


def one_category(self, values, sums):
    return (({"members": [value]}, sums[value]) for value in values if values[1:])


def label_only(self, rows):
    value = Sweeper.leaf(self, rows)["value"]
    top = value.index(max(value))
    return {"value": [1.0 * (at == top) for at in range(len(value))] if self.labels else value}


def sampled(fraction):
    return lambda self, rows: self.stream.sample(rows, round(fraction * len(rows)))


def tossed(fraction):
    return lambda self, rows: [row for row in rows if self.stream.random() < fraction] or rows


def features_of_the_tree(self, rows):
    if getattr(self, "drawn_by", None) is not self.stream:
        self.drawn_by, self.drawn = self.stream, Sweeper.features(self, rows)[: self.max_features]
        self.subspaces = [*getattr(self, "subspaces", ()), sorted(self.drawn)]
    return self.drawn


def with_subspaces(self, trees, **more):
    return Sweeper.result(self, trees, subspaces=self.subspaces, **more)


def drawing_before_growing(self, rows):
    self.features(rows)
    return Sweeper.grow(self, rows)


def refusing_unseen(self, node, value):
    if value not in self.data.schema.features[node["feature"]].categories:
        raise ValueError("a new category")
    return Sweeper.is_member(self, node, value)


def stopping_at_unseen(data, **parameters):
    predict, leaf = (Toy.fit_tree(data, **parameters | one) for one in ({}, {"max_depth": 0}))
    return lambda rows: [(leaf if "new" in row else predict)([row])[0] for row in rows]


def only_stumps(data, **parameters):
    return Sweeper(
        data, **parameters | {"max_depth": 1} if "max_depth" in parameters else parameters
    ).fit_tree()


PER_TREE = sweeper(
    features=features_of_the_tree, grow=drawing_before_growing, result=with_subspaces
)
BAG_LAWS = """bags_are_n_draws_with_replacement bags_are_drawn_without_replacement
    each_tree_has_its_own_bag bags_keep_the_weights forests_pass_an_audit"""
DRAW_LAWS = """features_are_drawn_at_each_node features_are_drawn_for_each_tree
    further_features_are_drawn forests_pass_an_audit"""
NEW_CATEGORY = "a_new_category_goes_with_the_weight a_new_category_goes_as_declared"

# The backend, what it declares, the laws, and whether a textbook backend is then caught out.
CONVENTIONS = {
    "a stop at zero gain": (
        sweeper(choose=stopping_at_zero_gain),
        {"smallest_gain": 0},
        "interactions xor_at_depth_two",
        False,
    ),
    "missing values never alone": (
        sweeper(candidates=never_alone),
        {"missing_alone": False},
        "missing_values categories forests_with_missing_values boosting_with_missing_values "
        "a_forest_fits_repeated_rows many_mixed_rows",
        True,
    ),
    "one category against the rest": (
        sweeper(subsets=one_category),
        {"subsets": "one against the rest"},
        "categories boosting_with_categories many_categories races_among_categories",
        True,
    ),
    "leaves that hold labels": (
        sweeper(leaf=label_only),
        {"leaves": "labels", "voting": "hard"},
        "best_gini_stump forests_pass_an_audit votes_are_as_declared",
        True,
    ),
    "a fixed subsample": (sweeper(bag=sampled(0.7)), {"subsample": 0.7}, BAG_LAWS, True),
    "a coin for each row": (sweeper(bag=tossed(0.6)), {"subsample": 0.6}, BAG_LAWS, True),
    "features for each tree": (PER_TREE, {"draws_features": "for each tree"}, DRAW_LAWS, True),
    "an error for a new category": (
        sweeper(is_member=refusing_unseen),
        {"unseen_categories": "error"},
        f"{NEW_CATEGORY} predictions_follow_the_model",
        True,
    ),
    "a stop for a new category": (
        check.Adapter(stopping_at_unseen),
        {"unseen_categories": "stop"},
        NEW_CATEGORY,
        True,
    ),
    "a new category on the lighter side": (
        WRONG_TREES["new categories on the lighter side"],
        {"unseen_categories": "either side"},
        NEW_CATEGORY,
        False,
    ),
    "only stumps": (
        check.Adapter(only_stumps),
        {"only_stumps": True},
        "greedy_growth max_depth xor_at_depth_two races_by_gini",
        False,
    ),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_convention_fails_until_it_is_declared(name):
    adapter, declared, laws, is_binding = CONVENTIONS[name]
    assert run(declaring(adapter), laws).status == "failed"
    report = run(declaring(adapter, **declared), laws)
    assert report.ok, report
    assert run(declaring(sweeper(), **declared), laws).ok != is_binding


def worse_label(self, rows):
    return {"value": label_only(self, rows)["value"][::-1]}


def half_way_to_a_label(self, rows):
    pairs = zip(label_only(self, rows)["value"], Sweeper.leaf(self, rows)["value"])
    return {"value": [(one + other) / 2 for one, other in pairs]}


def poorest(self, scored):
    return min(scored, key=lambda pair: pair[0])


def one_stream_for_all(self, seed, tree):
    return random.Random(seed)


@pytest.mark.parametrize(
    ("convention", "methods"),
    [
        ("a stop at zero gain", {"choose": lambda self, rows: None}),
        ("missing values never alone", {"candidates": never_alone, "best": poorest}),
        ("one category against the rest", {"subsets": one_category, "best": poorest}),
        ("leaves that hold labels", {"leaf": worse_label}),
        ("leaves that hold labels", {"leaf": half_way_to_a_label}),
        ("a fixed subsample", {"bag": sampled(0.3)}),
        ("a fixed subsample", {"bag": lambda self, rows: rows[: round(0.7 * len(rows))]}),
        ("a fixed subsample", {"bag": sampled(0.7), "stream_for": one_stream_for_all}),
        ("a coin for each row", {"bag": tossed(0.9)}),
        ("features for each tree", {"features": lambda self, rows: [0]}),
    ],
)
def test_no_fault_hides_behind_a_convention(convention, methods):
    _, declared, laws, _ = CONVENTIONS[convention]
    assert run(declaring(returning(0, sweeper(**methods)), **declared), laws).status == "failed"


@pytest.mark.parametrize("name", ["missing values never alone", "one category against the rest"])
def test_the_audit_holds_a_large_tree_to_the_best_split_that_its_convention_tries(name):
    adapter, declared, _, _ = CONVENTIONS[name]
    stream = random.Random(0)
    rows = [
        (stream.choice([None, *range(9)]), stream.choice([None, *"abcdef"])) for _ in range(200)
    ]
    targets = [3 * (x is None) + (c in ("a", "b", None)) + stream.random() for x, c in rows]
    data, profile = rf.regression(rows, targets), declaring(adapter, **declared).profile
    model, _ = adapter.fit_tree(data, max_depth=3)
    verdicts = (check.audit(model, data, max_depth=3, profile=one) for one in (profile, None))
    assert [report.status for report in verdicts] == ["passed", "failed"]
    textbook, _ = sweeper().fit_tree(data, max_depth=3)
    assert check.audit(textbook, data, max_depth=3, profile=profile).status == "failed"


def test_a_model_that_accepts_no_unseen_category_is_sent_none():
    def result(self, trees):
        return Sweeper.result(self, trees, source={"accepts_unseen_names": False})

    adapter = sweeper(is_member=refusing_unseen, result=result)
    report = run(adapter, f"{NEW_CATEGORY} predictions_follow_the_model")
    assert [result.status for result in report.results] == ["skipped", "skipped", "passed"]


def test_a_threshold_may_ask_for_less():
    def below_the_upper_value(self, node):
        if "threshold" not in node:
            return node
        return node | {"below": nextafter(node["threshold"], 1e309)}

    def result(self, trees):
        model, predict = Sweeper.result(self, trees)
        written = [[{k: one[k] for k in one if k != "threshold"} for one in trees[0]]]
        return model | {"trees": written}, predict

    adapter = sweeper(stored=below_the_upper_value, result=result)
    assert run(adapter, "neighbouring_values predictions_follow_the_model").ok


def test_any_of_the_tied_classes_follows_the_model():
    def answering(choose):
        def answer(self, trees, row):
            output = self.leaf_for(trees[0], row)
            return self.labels[choose(output)] if self.labels else output[0]

        return run(sweeper(answer=answer), "predictions_follow_the_model").status

    assert answering(lambda p: max(reversed(range(len(p))), key=p.__getitem__)) == "passed"
    assert answering(lambda p: max(at for at, one in enumerate(p) if one)) == "failed"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_forest_that_is_handed_over_may_say_how_it_votes(version):
    def answer(self, trees, row):
        leaves = [self.leaf_for(tree, row) for tree in trees]
        if not self.labels:
            return self.mean(leaves)[0]
        return self.labels[Counter(one.index(max(one)) for one in leaves).most_common()[0][0]]

    def result(self, trees, **more):
        more |= {"version": version, "parameters": {"voting": "hard"} if self.labels else {}}
        return Sweeper.result(self, trees, **more)

    adapter = declaring(sweeper(answer=answer, result=result), voting="hard")
    laws = "forests_pass_an_audit predictions_follow_the_forest votes_are_as_declared"
    assert run(adapter, laws).ok
    assert run(returning(0, adapter), "votes_are_as_declared").ok
    assert not run(declaring(adapter, voting="soft"), "votes_are_as_declared").ok


def declining(is_declined):
    def fit(data, **parameters):
        if is_declined(data):
            raise check.DeclinedError("not this one")
        return rf.fit_tree(data, **parameters)

    return fit


def test_a_case_may_be_declined_and_the_report_says_so():
    report = run(declining(lambda data: len(data.schema.labels) == 1), "greedy_growth")
    assert report.ok
    assert "cases: not this one" in str(report)
    report = run(declining(lambda data: len(data.rows) > 100), "many_rows")
    assert (report.ok, report.largest.rows) == (True, 65)
    assert "only up to 65 rows, since it declined more: not this one" in str(report)


@pytest.mark.parametrize("is_declined", [bool, lambda data: len(set(data.targets)) > 1])
def test_declining_is_no_way_to_pass(is_declined):
    report = check.conform(declining(is_declined), laws=["greedy_growth", "best_gini_stump"])
    assert report.status == "inconclusive"


def test_limits_may_differ_by_kind_of_model():
    def fit_forest(data, key, n_estimators, max_features, criterion, bootstrap, max_depth=None):
        given = {"max_features": max_features, "criterion": criterion, "max_depth": max_depth}
        return Toy.fit_forest(data, key, n_estimators, bootstrap, **given)

    adapter, laws = (
        evolve(toy(), fit_forest=fit_forest),
        "min_samples_leaf forests_with_min_samples_leaf",
    )
    assert not run(adapter, laws).ok
    limits = {"tree": ["min_samples_leaf"], "forest": ["max_depth"]}
    report = run(declaring(adapter, limits=limits), laws)
    assert [result.status for result in report.results] == ["passed", "skipped"]
