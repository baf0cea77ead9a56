"""`purerf bounds`, and the options that narrow a check."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("models")


@pytest.fixture
def models(run):
    Path("loans.csv").write_text("fico,home,y\n600,OWN,1.5\n700,OWN,3\n800,OWN,2\n700,RENT,9\n")
    run("fit loans.csv --target y --model tree -o new.json")
    run("fit loans.csv --target y --model tree --max-depth 1 -o old.json")


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        ("", [1.5, 9]),
        ("--within home=OWN", [1.5, 3]),
        ("--within home=OWN --within 0=660..", [2, 3]),
        ("--within home=OWN --within fico=..650", [1.5, 1.5]),
        ("--within home=OWN --within fico=600,800", [1.5, 2]),
        ("--within home=OWN, --within fico=760..770,", [2, 3]),
        ("--within-table loans.csv", [1.5, 9]),
        ("--minus old.json --within home=RENT", [0, 0]),
    ],
)
def test_the_limits(run, options, limits):
    found = json.loads(run(f"bounds new.json --json {options}").out)
    assert ([found["low"], found["high"]], found["exact"]) == (limits, True)


def test_the_other_proofs_are_narrowed_too(run):
    run("monotone new.json --increasing fico", 1)
    assert (
        "from 300 to 750" in run("monotone new.json --increasing fico --within fico=300..750").out
    )
    assert json.loads(run("compare new.json old.json --json", 1).out)["largest"]["value"] > 0.5
    run("compare new.json old.json --within home=RENT")


def test_monotone_takes_the_constraints_of_training(run):
    assert "--increasing" in run("monotone new.json", 2).err
    run("fit loans.csv --target y --model tree --monotonic-cst fico=1 -o rising.json")
    assert "never falls as fico rises" in run("monotone rising.json").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--within fico", "FEATURE=VALUES"),
        ("--within score=1..2", "no feature 'score'"),
        ("--within fico=300-850", "trained on numbers, not '300-850'"),
        ("--within fico=1..2,5", "one range"),
        ("--within fico=1 --within 0=2", "twice"),
        ("--within fico=1 --within-table loans.csv", "not allowed with"),
    ],
)
def test_bad_ranges(run, options, words):
    assert words in run(f"bounds new.json {options}", 2).err
