"""The quick claims hold, and the docs give today's figures for them."""

from pathlib import Path

import pytest

from tests.claims.claims import QUICK, line_for

PAGE = Path(__file__).parents[2] / "docs" / "claims.md"


@pytest.mark.parametrize("group", QUICK)
def test_claims(group):
    for row in group():
        assert row[-1], row
        assert line_for(*row) in PAGE.read_text(encoding="utf-8")
