"""Run the examples of the first release's manual. They must still run, whatever they now print."""

import json
from pathlib import Path

import pytest

from tests.test_docs import run_console

PAGES = json.loads((Path(__file__).parent / "version_1/examples.json").read_text())


def pages_that_need(extra):
    """The pages whose examples need this extra, or with "" those that need none."""
    return [page for page, steps in PAGES.items() if max(step["needs"] for step in steps) == extra]


def run_examples(page):
    """Run a page's examples in order, in the current folder."""
    names = {}
    for step in PAGES[page]:
        if "command" in step:
            run_console(f"$ {step['command']}\n")
        elif step["raises"]:
            with pytest.raises(ValueError):  # noqa: PT011 (the messages may be reworded)
                exec(step["python"], names)
        else:
            exec(step["python"], names)
