"""The benchmark leaves out nothing public, and it notices what grows too fast."""

import ast
from functools import partial
from pathlib import Path

import pytest

import purerf as rf
from purerf import backends, check
from purerf.cli.main import COMMANDS
from tests.benchmarks.cases import CASES
from tests.benchmarks.growth import Case, line_for
from tests.benchmarks.inputs import Shape
from tests.benchmarks.measure import cost_of


def functions_in(module, prefix):
    members = {name: getattr(module, name) for name in module.__all__}
    functions = [
        name for name, one in members.items() if callable(one) and not isinstance(one, type)
    ]
    return {prefix + name for name in functions}


def chart_names():
    """These are read from the source, since importing them needs an extra."""
    source = (Path(rf.__file__).parent / "charts/__init__.py").read_text()
    return {f"charts.{name}" for name in ast.literal_eval(source.partition("__all__ = ")[2])}


def test_every_public_function_and_subcommand_has_a_case():
    public = functions_in(rf, "") | functions_in(check, "check.") | chart_names()
    public |= functions_in(backends, "backends.") | {f"purerf {name}" for name in COMMANDS}
    assert {case.name.partition(",")[0] for case in CASES} == public


@pytest.mark.parametrize(
    ("time_power", "memory_power", "excused", "flagged"),
    [
        (1, 1, (), []),
        (2, 1, (), ["s"]),
        (1, 2, (), ["MB"]),
        (2, 2, ("columns",), ["MB"]),
    ],
)
def test_quadratic_growth_is_flagged(time_power, memory_power, excused, flagged):
    """The planted work moves a clock of its own, so the test does not depend on the machine."""
    elapsed = []

    def work(columns):
        elapsed.append(columns**time_power)
        return bytes(columns**memory_power * 30_000)

    case = Case("planted", lambda t: partial(work, t.shape.columns), squared_time=excused)
    line = line_for(case, Shape(20, 4, 2), partial(cost_of, clock=lambda: sum(elapsed)))
    assert [unit for unit in ("s", "MB") if f" {unit} FLAGGED" in line.split("|")[4]] == flagged
    assert line.count("FLAGGED") == len(flagged)
