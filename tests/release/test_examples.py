"""The released examples that need no extra. tests/peers and tests/charts run the others."""

import os

import pytest

from tests.release import examples as released


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.slow
@pytest.mark.parametrize("page", released.pages_that_need(""))
def test_a_released_example_still_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    released.run_examples(page)
