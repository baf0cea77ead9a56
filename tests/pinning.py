"""Hold every report that the judge gives in a test to the one that is pinned for that test.

A pin is a report's status, its codes and its first row. After a change that is meant to alter
them, run `pytest --repin tests/check tests/cli tests/explanations`, and read the difference.
Tests that draw their inputs, or that need another library, have no pins.
"""

import json
from functools import wraps
from pathlib import Path

import pytest

from purerf import check

PATH = Path(__file__).with_name("pinned_reports.json")
PINS = json.loads(PATH.read_text(encoding="utf-8"))
CHECKS = "audit", "compare", "compare_shap", "equivalent", "monotone"
FOLDERS = "tests/check/", "tests/cli/", "tests/explanations/"


def pytest_addoption(parser):
    parser.addoption("--repin", action="store_true", help="pin the reports that the tests get now")


def pin_of(name, report):
    codes = " ".join(dict.fromkeys(finding.code for finding in report.findings))
    first = report.findings[0] if report.findings else None
    row = getattr(first, "row", None) or getattr(first, "rows", ())[:2]
    return f"{name} {report.status} {codes} {row or ''}".strip()


def noting(pins, name, function):
    @wraps(function)
    def checked(*arguments, **keywords):
        report = function(*arguments, **keywords)
        pins.append(pin_of(name, report))
        return report

    return checked


@pytest.fixture(autouse=True)
def pinned_reports(request):
    test, pins = request.node, []
    if not test.nodeid.startswith(FOLDERS) or test.get_closest_marker("hypothesis"):
        yield
        return
    with pytest.MonkeyPatch.context() as patch:
        for name in CHECKS:
            patch.setattr(check, name, noting(pins, name, getattr(check, name)))
        yield
    if request.config.option.repin:
        PINS[test.nodeid] = pins
    elif test.nodeid in PINS:
        assert pins == PINS[test.nodeid]


def pytest_sessionfinish(session):
    if session.config.option.repin:
        kept = {test: pins for test, pins in sorted(PINS.items()) if pins}
        PATH.write_text(json.dumps(kept, indent=0) + "\n", encoding="utf-8")
