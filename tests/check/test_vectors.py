"""The vectors never change unnoticed, and the public functions agree with them."""

import hashlib
import json

import pytest

import purerf as rf
from purerf import check
from purerf.cli.main import main

# A new digest means that the specification has changed. Raise the vectors' version with it.
DIGEST = "6417ce4913394ac0e8f374b0aec94006a9c5a70c456e5723c25678029e48916d"


def test_the_digest(capsys):
    assert main(["vectors"]) == 0
    text = capsys.readouterr().out
    assert hashlib.sha256(text.encode()).hexdigest() == DIGEST
    cases = json.loads(text, parse_constant=pytest.fail)["cases"]
    assert len({case["id"] for case in cases}) == len(cases)


def test_each_fit_can_be_repeated_from_what_is_given():
    fits = {"tree": rf.fit_tree, "forest": rf.fit_forest}
    for case in check.vectors()["cases"]:
        if fit := fits.get(case["id"].partition("/")[0]):
            given, parameters = case["given"], case["given"]["parameters"]
            if "key" in parameters:
                parameters["key"] = rf.Key(parameters.pop("seed"))
            data = getattr(rf, given["task"])(
                given["rows"], given["targets"], weights=given["weights"]
            )
            assert json.loads(rf.dumps(fit(data, **parameters))) == case["expected"]
