"""The kit against the real libraries."""

import pytest
from attrs import evolve
from purerf.check.kit.shipped import ADAPTERS

from purerf import check
from tests.test_docs import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")


def row_for(law):
    page = (ROOT / "docs" / "conformance.md").read_text(encoding="utf-8")
    line = next(line for line in page.splitlines() if line.startswith(f"| `{law}` |"))
    return dict(zip(ADAPTERS, map(str.strip, line.split("|")[2:])))


@pytest.mark.parametrize("library", ADAPTERS)
def test_starting_from_nothing_it_finds_the_known_deviations(library):
    adapter = ADAPTERS[library]
    report = check.conform(evolve(adapter, known={}))
    for result in report.results:
        if result.law in adapter.known:
            assert (result.status, row_for(result.law)[library]) == ("failed", "**no**")
        elif result.status == "failed":
            # A dropped feature can show under any law, but only with two features or more.
            assert (library, len(result.finding.data.rows[0]) > 1) == ("lightgbm", True), report
        elif result.status == "passed":
            assert row_for(result.law)[library] == "yes"
