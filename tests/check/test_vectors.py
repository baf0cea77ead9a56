"""The vectors never change unnoticed, and the literal specification agrees with them."""

import hashlib
import json
import re
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from math import exp, inf, nextafter

import pytest

import purerf as rf
from purerf.cli.main import main
from tests.test_docs import ROOT
from tests.vectors import fine_points, generated

# The first release had 52 vectors, and this is the digest of the file that it wrote.
RELEASED = 52, "6417ce4913394ac0e8f374b0aec94006a9c5a70c456e5723c25678029e48916d"
# The digest of so many first vectors: those of 0.2, and all. New vectors get a new digest.
DIGESTS = {
    200: "97ac4c5e447f0e50b60b87baa9934c57b21f30dd3c82e4db4d4e278dab0b00ba",
    None: "3e898c5b9fc53867a4858e3aea6908619c14d6e8bee9ad2e8d52c3e74266308e",
}

FITS = {
    "tree": rf.fit_tree,
    "option": rf.fit_tree,
    "targets": rf.fit_tree,
    "isolation": rf.fit_isolation_forest,
    "forest": rf.fit_forest,
    "gradient": partial(rf.fit_gradient_boosting, clip_overshoot=False),
    "newton": partial(rf.fit_newton_boosting, clip_overshoot=False),
    "overshoot": rf.fit_gradient_boosting,
}


@pytest.fixture(scope="module")
def text():
    with redirect_stdout(StringIO()) as output:
        assert main(["vectors"]) == 0
    return output.getvalue()


@pytest.fixture(scope="module")
def cases(text):
    return json.loads(text, parse_constant=pytest.fail)["cases"]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def rounded(value):
    """To six decimals, which every platform's `exp` and `log` agree on."""
    return json.loads(json.dumps(value), parse_float=lambda digits: round(float(digits), 6) + 0.0)


def is_inexact(case):
    return isinstance(case["expected"], dict) and case["expected"].get("tolerance")


def test_the_released_vectors_are_unchanged_to_the_byte(text):
    count, expected = RELEASED
    assert (
        digest("\n".join(text.splitlines()[: count + 1]).removesuffix(",") + "\n]}\n") == expected
    )


@pytest.mark.parametrize("count", DIGESTS)
def test_the_digest(cases, count):
    portable = [rounded(one) if is_inexact(one) else one for one in cases[:count]]
    assert digest(json.dumps(portable)) == DIGESTS[count]
    assert len({case["id"] for case in cases}) == len(cases)


def test_the_file_is_what_the_generator_gives(cases):
    for shipped, made in zip(cases, json.loads(generated())["cases"], strict=True):
        assert rounded(shipped) == rounded(made) if is_inexact(made) else shipped == made


def test_every_group_is_documented(cases):
    page = (ROOT / "docs" / "vectors.md").read_text(encoding="utf-8")
    assert {case["id"].partition("/")[0] for case in cases} == set(re.findall(r"`(\w+)/`", page))


def fitting(cases, *groups):
    return [case for case in cases if case["id"].partition("/")[0] in groups]


def refitted(case, without=(), **more):
    """From nothing but what the vector gives."""
    given, group = case["given"], case["id"].partition("/")[0]
    parameters = {name: v for name, v in given["parameters"].items() if name not in without}
    if "key" in parameters:
        parameters["key"] = rf.Key(parameters.pop("seed"))
    data = getattr(rf, given["task"])(
        given["rows"], given["targets"], weights=given["weights"], offsets=given.get("offsets")
    )
    fit = rf.fit_forest if group == "option" and "n_estimators" in parameters else FITS[group]
    return json.loads(rf.dumps(fit(data, **parameters | more)))


def trees_in(case):
    return case["expected"] if isinstance(case["expected"], list) else case["expected"]["trees"]


def test_the_fast_search_gives_the_released_models(cases):
    for case in fitting(cases, "tree", "forest"):
        assert refitted(case) | {"version": 1} == case["expected"]
        assert json.loads(rf.dumps(rf.loads(json.dumps(case["expected"])))) == refitted(case)


def test_several_targets_and_isolation_need_nothing_but_what_is_given(cases):
    for case in fitting(cases, "targets", "isolation"):
        assert refitted(case)["trees"] == trees_in(case), case["id"]


@pytest.mark.slow
def test_the_literal_search_gives_the_later_models(cases):
    for case in fitting(cases, "option", "gradient", "newton", "overshoot"):
        assert refitted(case, search=rf.literal_search)["trees"] == trees_in(case), case["id"]


def test_each_vector_of_overshoot_is_clipped(cases):
    for case in fitting(cases, "overshoot"):
        assert refitted(case, clip_overshoot=False)["trees"] != trees_in(case), case["id"]


def test_each_further_parameter_changes_the_answer_of_its_vector(cases):
    """The fine points are left out, since many of them show where a parameter has no effect."""
    fine = {f"newton/{one.name}" for one in fine_points.for_second_order_boosting()}
    cases = [case for case in cases if case["id"] not in fine | {"gradient/monotone-equal"}]
    usual = {"n_estimators", "learning_rate", "max_depth", "reg_lambda", "min_child_weight"}
    usual |= {"key", "seed", "loss"}
    unchanged = [
        (case["id"], name)
        for case in fitting(cases, "option", "gradient", "newton")
        for name in case["given"]["parameters"].keys() - usual
        if refitted(case, without=[name])["trees"] == trees_in(case)
    ]
    assert unchanged == [("newton/least-gain-met", "min_split_gain")]  # It is met exactly.


@pytest.mark.parametrize("direction", [-inf, inf])
def test_no_split_depends_on_the_last_digit_of_exp(cases, direction, monkeypatch):
    monkeypatch.setattr(
        "purerf.spec.boosting.sums.exp", lambda x: nextafter(exp(x), direction) if x else 1.0
    )
    moved = 0
    for case in filter(is_inexact, fitting(cases, "gradient", "newton", "overshoot")):
        trees = refitted(case)["trees"]
        assert rounded(trees) == rounded(trees_in(case)), case["id"]
        moved += trees != trees_in(case)
    assert moved
