"""Measure each case at a usual size and at ten times the rows, the columns and the classes.

A job needs to grow as its input does: tenfold, or as the numbers in the leaves of a forest on that
table if they grow more. A case that is quadratic by nature says so. Time or memory is flagged if
it grows more than `SLACK` times as much as the job needs.
"""

from collections.abc import Callable
from functools import cache, partial

from attrs import evolve, frozen

from tests.benchmarks.inputs import Shape, inputs_for
from tests.benchmarks.measure import Cost, cost_of, process_cost

USUAL = Shape(rows=300, columns=20, classes=4)
DIRECTIONS = ("rows", "columns", "classes")

# From 300 rows to 3,000, n log² n grows twice as much as n does, and n² ten times as much.
SLACK = 2.5
# A smaller cost is counted as this one, since its growth is mostly noise.
LEAST = Cost(seconds=0.002, megabytes=0.1)
LEAST_FOR_A_COMMAND = Cost(seconds=0.05, megabytes=3)


@frozen
class Case:
    name: str
    """The function or the subcommand, and after a comma what is special about the case."""
    prepare: Callable
    """From `Inputs` to the work: a function of no arguments, or a subcommand's arguments."""
    directions: tuple[str, ...] = DIRECTIONS
    shape: Shape | None = None
    squared_time: tuple[str, ...] = ()
    squared_memory: tuple[str, ...] = ()


@cache
def start_of(subcommand):
    return min(process_cost("-m", "purerf", subcommand, "--help") for _ in range(3))


def command_cost(words):
    """What a subcommand takes beyond starting."""
    whole, start = process_cost("-m", "purerf", *words), start_of(words[0])
    return Cost(*(max(0, one - other) for one, other in zip(whole, start)))


def line_for(case, usual=USUAL, measure=cost_of):
    """A row of a Markdown table, in which what grows too fast is marked `FLAGGED`."""
    shape = case.shape or usual
    work = case.prepare(inputs_for(shape))
    measure, least = (measure, LEAST) if callable(work) else (command_cost, LEAST_FOR_A_COMMAND)
    first = measure(work)
    floored = Cost(*map(max, first, least))

    def cell(direction):
        larger = inputs_for(evolve(shape, **{direction: 10 * getattr(shape, direction)}))
        needed = max(10, larger.forest_size / inputs_for(shape).forest_size)
        powers = [1 + (direction in one) for one in (case.squared_time, case.squared_memory)]
        allowed = [SLACK * cost * needed**power for cost, power in zip(floored, powers)]
        run = partial(measure, case.prepare(larger))
        cost = run()
        if cost.seconds > allowed[0]:  # It may have been a busy moment.
            cost = min(cost, run())
        flags = [" FLAGGED" * (one > most) for one, most in zip(cost, allowed)]
        return _text(cost, *flags)

    cells = [cell(one) if one in case.directions else "" for one in DIRECTIONS]
    size = f", from {shape}" if case.shape else ""
    return f"| {case.name}{size} | {' | '.join([_text(first), *cells])} |"


def _text(cost, time_flag="", memory_flag=""):
    return f"{cost.seconds:.3f} s{time_flag}, {cost.megabytes:.1f} MB{memory_flag}"
