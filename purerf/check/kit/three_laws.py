"""Three laws of trees, in the form that holds for any backend: n - 1 edges, invariance under
monotone transforms, and XOR at depth 2."""

import json
from collections.abc import Callable

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import Supports
from purerf.check import strategies as some
from purerf.check.kit import tables
from purerf.check.kit.expectations import expect_one_of
from purerf.check.kit.law import Case, Drawn, Parameters, UnsuitableError, expect_equal, law_of
from purerf.check.kit.subject import Subject
from purerf.check.kit.tree_laws import greedy_answers, training_answers
from purerf.files.models.saving import dumps
from purerf.spec.data import Dataset, Row


def one_more_node_than_edges(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """In the model's graph, every node but the root has exactly one parent."""
    (nodes,) = json.loads(dumps(subject(data, **parameters)))["trees"]
    children = [node[side] for node in nodes for side in ("left", "right") if side in node]
    expect_equal(list(range(1, len(nodes))), sorted(children))


def increasing_transform(data: Dataset) -> Callable[[Row], Row]:
    """A strictly increasing transform of the table's numbers, and a very uneven one."""
    numbers = {value for row in data.rows for value in row if not isinstance(value, str | None)}
    image = {number: (rank - 2.5) ** 5 for rank, number in enumerate(sorted(numbers))}
    return lambda row: tuple(image.get(value, value) for value in row)


def transformed(data: Dataset) -> Dataset:
    """The table after its `increasing_transform`."""
    return evolve(data, rows=tuple(map(increasing_transform(data), data.rows)))


def monotone_transforms(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A strictly increasing transform of the features changes no answer on the training rows,
    unless it changes which of two tied splits is taken."""
    before, after = subject.fit(data, **parameters), subject.fit(transformed(data), **parameters)
    if (answers := training_answers(after)) != training_answers(before):
        for fitted, given in (before, training_answers(before)), (after, answers):
            expect_one_of(fitted, greedy_answers(fitted, data), given)


def xor_at_depth_two(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A tree of depth 2 solves XOR on four corners, and a stump does not."""
    stump, tree = (subject.fit(data, **parameters | {"max_depth": depth}) for depth in (1, 2))
    solved = [[target] for target in data.targets]
    if any(option != solved for option in greedy_answers(tree, data)):
        raise UnsuitableError("it passes over a split that gains nothing")
    expect_one_of(tree, [solved], training_answers(tree))
    expect_one_of(stump, greedy_answers(stump, data), training_answers(stump))


def _corners(supports: Supports) -> st.SearchStrategy[Case]:
    def with_corners(case: Case) -> st.SearchStrategy[Case]:
        corners = some.xor_corners(case.data.task, st.integers(-6, 6), most_copies=2)
        return corners.map(lambda data: Case(data, case.parameters))

    return tables.cases_of(supports, given={"max_depth": st.just(2)}, sizes=(2, 2)).flatmap(
        with_corners
    )


LAWS = [
    law_of(one_more_node_than_edges, Drawn(tables.mixed(), 0.3)),
    law_of(monotone_transforms, Drawn(tables.small(), 0.5, droppable=["max_depth"])),
    law_of(xor_at_depth_two, Drawn(_corners, 0.3, shrinks=False)),
]
