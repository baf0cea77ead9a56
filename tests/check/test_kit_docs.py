"""The manual of the kit lists every law, field and kind of vector, and its transcript is real."""

import re
import sys

import pytest
from attrs import fields_dict

import purerf as rf
from purerf import check
from purerf.backends.adapter import CRITERIA, LIMITS, LOSSES, Sizes
from purerf.check.conformance.conform import every_law
from purerf.check.conformance.laws import COROLLARIES
from purerf.check.conformance.protocol import adapter_of
from tests.spec import corollaries
from tests.test_docs import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_every_law_has_its_sentence():
    """Laws that differ in one phrase share a row, which has that phrase in italics."""
    patterns = {}
    for names, text in re.findall(r"^\| (`.*?`) \| (.*?) \|", page("laws"), re.M):
        parts = re.split(r"\*[a-z ]+\*", text.replace("\\", ""))
        patterns |= dict.fromkeys(re.findall(r"\w+", names), ".+".join(map(re.escape, parts)))
    assert patterns.keys() == every_law().keys()
    for name, law in every_law().items():
        assert re.fullmatch(patterns[name], law.sentence), name


def test_each_corollary_that_the_kit_names_is_tested():
    assert [name for name in COROLLARIES if not hasattr(corollaries, name)] == []


@pytest.mark.parametrize("record", [check.Adapter, check.Supports, Sizes])
def test_every_field_is_in_a_table(record):
    first_cells = "".join(re.findall(r"^\|[^|]*\|", page("conformance"), re.M))
    assert [name for name in fields_dict(record) if f"`{name}`" not in first_cells] == []


def test_every_name_that_can_be_declared_is_listed():
    text = page("conformance")
    assert [
        name for name in (*CRITERIA, *LIMITS, *LOSSES) if not re.search(f'["`]{name}["`]', text)
    ] == []


def test_the_transcript_is_what_the_kit_and_a_backend_say(tmp_path):
    """The program here passes each line on, and logs it."""
    log, sweeper = tmp_path / "log", ROOT / "tests" / "check" / "sweeper.py"
    relay = f"""
import json, runpy, sys
reply = runpy.run_path({str(sweeper)!r})["reply"]
for line in sys.stdin:
    answer = json.dumps(reply(json.loads(line)))
    with open({str(log)!r}, "a") as log:
        print(">", line.strip(), file=log)
        print("<", answer, file=log)
    print(answer, flush=True)
"""
    with adapter_of([sys.executable, "-c", relay], timeout=60) as adapter:
        data = rf.classification([[1, "a"], [None, "b"], [3, "a"]], [0, 1, 1], weights=[1, 2, 1])
        _, predict = adapter.fit_tree(data, criterion="gini", max_depth=1)
        predict([(float("-inf"), "new")])
        data = rf.regression([[0], [1]], [5, 7])
        adapter.fit_forest(data, key=rf.Key(7), n_estimators=2, max_features=1)
    assert "\n".join(re.findall(r"^[<>] .*", page("protocol"), re.M)) == log.read_text().strip()
