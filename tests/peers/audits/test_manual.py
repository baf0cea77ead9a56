"""The manual's tables say what is tested."""

import re

from purerf.check.auditing.report import CODES
from tests.peers.audits.matrix import MATRIX
from tests.test_docs import ROOT, text_of

MANUAL = text_of(ROOT / "docs" / "audit.md")
COLUMNS = {"xgboost": 0, "lightgbm": 1, "histogram": 2, "boosting": 3}


def test_a_cell_of_the_table_of_support_is_filled_exactly_if_it_is_tested():
    tested = {(heading, COLUMNS.get(kind, 4)) for heading, kind, _, _ in MATRIX}
    rows = re.findall(r"^\| ([\w -]+) \|((?:[^|\n]*\|){5})$", MANUAL, re.M)
    cells = {(row, at): cell for row, rest in rows for at, cell in enumerate(rest.split("|"))}
    assert {place for place, cell in cells.items() if cell.strip()} == tested
    assert f"the {len(MATRIX)} configurations" in MANUAL


def test_every_code_is_listed():
    assert [code for code, words in CODES.items() if f"| `{code}` | {words} |" not in MANUAL] == []
