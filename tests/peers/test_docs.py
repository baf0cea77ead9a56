"""The examples in the docs that need another library. Their blocks are marked `peers`."""

import pytest

from tests.test_docs import PAGES, run_examples, text_of

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if " peers\n" in text_of(page)], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, ["pycon", "console", "pycon peers", "console peers"])
