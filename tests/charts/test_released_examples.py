"""The charts of the released manuals are still drawn."""

import pytest

from tests.release import examples as released


@pytest.mark.parametrize("page", released.pages_that_need("charts"))
def test_a_released_example_still_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    released.run_examples(page, "charts")
