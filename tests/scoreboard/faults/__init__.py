"""Other libraries' faults, each confirmed without purerf. There is a module for each library.

A fault is a function that returns the library's answer. The first paragraph of its docstring says
what is wrong, and the second gives the input.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from inspect import cleandoc
from pathlib import Path
from typing import NamedTuple

ORDINARY, SETTINGS, EXTREME = HARMS = "ordinary data", "particular settings", "extreme values"

ADAPTERS = Path(__file__).parents[1] / "adapters"
A_HANG = 5  # In seconds, for a fit of two rows. A tree that grows without end fills the memory.


class Fault(NamedTuple):
    answer: Callable[[], object]
    harm: str
    right: object
    explains: list[str]
    """The failures on the scoreboard that it causes: laws, or kinds of model with codes."""

    @property
    def paragraphs(self):
        return [" ".join(one.split()) for one in cleandoc(self.answer.__doc__).split("\n\n")]


def fault(harm, right, explains=()):
    names = explains.split() if isinstance(explains, str) else list(explains)
    return lambda answer: Fault(answer, harm, right, names)


def faults_in(module):
    found = [one for one in vars(module).values() if isinstance(one, Fault)]
    return sorted(found, key=lambda one: HARMS.index(one.harm))


def shown(answer):
    """Four digits are enough to tell each right answer from the wrong one."""
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, list | tuple):
        return ", ".join(map(shown, answer))
    return answer if isinstance(answer, str) else f"{round(answer, 6) + 0:.4g}"


def printed_by(*command, seconds=300):
    """The JSON that a program prints, or else how it ended."""
    try:
        done = subprocess.run(command, cwd=ADAPTERS, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return "no end"
    if done.returncode == -11:
        return "a segmentation fault"
    assert not done.returncode, done.stderr.decode()
    return json.loads(done.stdout)


def in_r(code, seconds=300):
    """The value of the last expression."""
    program = f"cat(jsonlite::toJSON(suppressWarnings({{{code}}}), digits = NA, na = 'string'))"
    return printed_by("Rscript", "-e", " ".join(program.split()), seconds=seconds)


def in_javascript(code):
    return printed_by("node", "-p", f"JSON.stringify(eval({json.dumps(code)}))")


def in_python(code):
    """For a program that may crash."""
    return printed_by(sys.executable, "-c", cleandoc(code))


def column(values):
    return [[value] for value in values]
