"""Run the examples of the first release's manual. They must still run, whatever they now print."""

import json
from pathlib import Path

import pytest

from tests.test_docs import run_console

PAGES = json.loads((Path(__file__).parent / "version_1/examples.json").read_text())


def run_released_examples(page, extras):
    """Run a page's examples in order in the current folder, if they need only these extras."""
    names = {}
    for step in PAGES[page]:
        if step["needs"] not in ("", *extras):
            continue
        if "command" in step:
            run_console(f"$ {step['command']}\n")
        elif step["raises"]:
            with pytest.raises(ValueError):  # noqa: PT011 (the messages may be reworded)
                exec(step["python"], names)
        else:
            exec(step["python"], names)
