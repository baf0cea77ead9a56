"""The examples in the docs that need another library. Their blocks are marked `peers`."""

import re

import pytest

from tests.release import examples as released
from tests.test_docs import PAGES, run_examples, text_of

pytestmark = pytest.mark.filterwarnings("ignore")


def skip_without_onnxruntime(examples):
    """ONNX Runtime is built for a new Python some months after its release."""
    if re.search("import .*onnxruntime", examples):
        pytest.importorskip("onnxruntime")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if " peers\n" in text_of(page)], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skip_without_onnxruntime(text_of(page))
    run_examples(page, ["pycon", "console", "pycon peers", "console peers"])


@pytest.mark.parametrize("page", released.pages_that_need("peers"))
def test_a_released_example_still_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skip_without_onnxruntime("".join(step.get("python", "") for step in released.PAGES[page]))
    released.run_examples(page, "peers")
