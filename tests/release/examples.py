"""Run the examples of the released manuals. They must still run, whatever they now print."""

import json
from pathlib import Path

import pytest

from tests.test_docs import run_console

PAGES = {
    f"{path.parent.name}/{page}": steps
    for path in sorted(Path(__file__).parent.glob("version_*/examples.json"))
    for page, steps in json.loads(path.read_text()).items()
}

# The changelog's upgrade steps that an example needs: its page, the old code and the new.
UPGRADES = {"audit.md": ("report.findings[0]", "report.deviations[0]")}


def upgraded(page, code):
    return code.replace(*UPGRADES.get(Path(page).name, ("", "")))


def pages_that_need(extra):
    """The pages with examples that need this extra, or with "" those that need none."""
    needs = {page: {step["needs"] for step in steps} - {""} for page, steps in PAGES.items()}
    return [page for page in PAGES if extra in (needs[page] or {""})]


def run_examples(page, extra=""):
    """Run in order, in the current folder, the examples of a page that need no other extra."""
    names = {}
    for step in PAGES[page]:
        if step["needs"] not in ("", extra):
            continue
        if "command" in step:
            run_console(f"$ {step['command']}\n")
        elif step["raises"]:
            with pytest.raises((ValueError, AssertionError)):  # The messages may be reworded.
                exec(step["python"], names)
        else:
            exec(upgraded(page, step["python"]), names)
