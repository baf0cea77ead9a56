"""Fold a pipeline's columns into its model, as `spec.complete_models.folding` defines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf

from attrs import evolve

from purerf.api.rows import stored_value
from purerf.backends.building import covers_of
from purerf.backends.columns import Column, Step, each, marking
from purerf.backends.facts import directions_of, with_directions
from purerf.backends.float32 import lowered
from purerf.backends.raw_features import RawFeature, raw_feature
from purerf.spec.advanced_trees.parameters import Limits
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.complete_models.folding import Answers, Place, fold_step, settled
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import as_number
from purerf.spec.questions import Question
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Source
from purerf.spec.tree import Branch, Leaf, Tree, from_preorder, leaves, preorder, unfold, walk

# Folding may copy subtrees, and stops once it has added this many nodes to a model.
MOST_COPIED_NODES = 2_000_000


def folded(model: Model, names: Sequence[str], given: Sequence[Column]) -> Model:
    """The model of some named raw features, given a column for each of its own."""
    columns = [column for column in given if not column.is_dropped]
    if len(columns) != len(model.schema.features):
        raise UnsupportedError(
            f"the pipeline's steps give {len(columns)} columns as purerf reads them, and its trees"
            f" take {len(model.schema.features)}"
        )
    if source_of(model).absent_is_missing:
        columns = list(map(_with_absent_missing, columns))
    if source_of(model).zero_within:
        columns = [_with_stored_values(model, at, column) for at, column in enumerate(columns)]
    columns = [column.then(_last_step(model, at)) for at, column in enumerate(columns)]
    made_from: list[list[Column]] = [[] for _ in names]
    for column in *columns, *(one for one in given if one.is_dropped and one.steps):
        made_from[column.feature].append(column)
    raws = list(map(raw_feature, names, made_from))
    solutions = _folded_trees(model, _answers(model, columns, raws))
    directions = _directions(model, columns, raws)
    model = evolve(
        model,
        schema=evolve(model.schema, features=tuple(raw.feature for raw in raws)),
        trees=tuple(one.tree for one in solutions),
        gains=model.gains and tuple(one.gains or () for one in solutions),
        training=evolve(model.training, limits=Limits()),
        readings=tuple(
            Reading(at, "exact", raw.marker) for at, raw in enumerate(raws) if raw.marker
        ),
        ranges=tuple(raw.takes for raw in raws),
    )
    model = evolve(model, source=_source(model))
    return with_directions(model, directions) if any(directions) else model


def _with_absent_missing(column: Column) -> Column:
    if (count := column.sparse_from) is None:
        return column
    return evolve(column, steps=(*column.steps[:count], marking(0, Range()), *column.steps[count:]))


def _with_stored_values(model: Model, at: int, column: Column) -> Column:
    step = Step(each(partial(stored_value, model, at)))
    return column if column.sparse_from is None else column.then(step)


def _source(model: Model) -> Source:
    """What the library does to its inputs is now in the questions and the ranges."""
    source = source_of(model)
    return Source(
        source.library,
        source.version,
        float32_only=source.float32_only,
        easily_lost=source.easily_lost,
        settings=tuple(one for one in source.settings if one[0] != "directions"),
        bags=source.bags,
    )


def _last_step(model: Model, at: int) -> Step:
    """The model's own reading of a column is one more step."""
    feature, source = model.schema.features[at], source_of(model)
    reading = next((one for one in model.readings if one.feature == at), Reading(at))
    known, largest = frozenset(feature.categories), inf
    if source.largest_input is not None:
        largest = lowered(source.largest_input, cast=source.float32_inputs)
    takes = Range(
        -largest,
        largest,
        known if reading.names and not source.accepts_unseen_names else None,
        missing=source.accepts_missing,
        whole=reading.codes.startswith("truncated"),
    )
    read = each(lambda value: None if value is None else reading.of(value, known))
    if feature.kind == "numeric":
        convert = read if reading.missing_between else list
        return Step(convert, takes, marker=reading.missing_between)
    markers = {round(end) for end in reading.missing_between or ()}
    return Step(read, takes, [*known, *markers], "alike")


def _answers(
    model: Model, columns: Sequence[Column], raws: Sequence[RawFeature]
) -> dict[Question, Answers]:
    asked: dict[int, list[Question]] = defaultdict(list)
    nodes = (node for tree in model.trees for node in preorder(tree))
    for question in dict.fromkeys(node for node in nodes if not isinstance(node, Leaf)):
        asked[question.feature].append(question)
    answers: dict[Question, Answers] = {}
    for at, questions in asked.items():
        answers |= zip(questions, raws[columns[at].feature].answers(columns[at], questions))
    return answers


def _folded_trees(model: Model, answers: Mapping[Question, Answers]) -> list[Solution]:
    """The rows behind a leaf cannot be divided among its copies, so copies leave no covers."""
    has_copies = any(len(one.thresholds) > 1 for one in answers.values())
    room, solutions = MOST_COPIED_NODES // 2, []
    for tree, gains in zip(model.trees, model.gains or [()] * len(model.trees)):
        count = len(leaves(tree))
        new, moved = _folded_tree(tree, gains, answers, room + count)
        room -= len(moved) + 1 - count
        if has_copies or len(moved) + 1 < count:
            new = _with_new_covers(new, are_known=not has_copies)
        solutions.append(Solution(new, moved))
    return solutions


def _folded_tree(
    tree: Tree, gains: Sequence[float], answers: Mapping[Question, Answers], room: int
) -> tuple[Tree, tuple[float, ...]]:
    """A branch's gain goes to the first question that is asked in its place."""
    unspent = dict(zip(map(id, _branches(tree)), gains))
    moved: list[float] = []

    def step(place: Place) -> Leaf | tuple[Question, Place, Place]:
        if len(moved) > room:
            raise UnsupportedError(_TOO_MANY_COPIES)
        if isinstance(place.tree, Branch):
            moved.append(unspent.pop(id(place.tree), 0.0))
        return fold_step(answers, place)

    return unfold(step, settled(answers, Place(tree, {}))), tuple(moved)


_TOO_MANY_COPIES = (
    f"folding this pipeline would add over {MOST_COPIED_NODES:,} nodes, since its trees ask about"
    " the middle of a column, as they do of one-hot bins"
)


def _branches(tree: Tree) -> Iterator[Tree]:
    return (one for one, _ in walk(tree, 0, lambda *_: (0, 0)) if isinstance(one, Branch))


def _with_new_covers(tree: Tree, *, are_known: bool) -> Tree:
    """A target encoder gives training rows values that it never gives again, so leaves may go."""
    nodes = preorder(tree)
    kept = {at: node for at, node in enumerate(nodes) if isinstance(node, Leaf)}
    for at, cover in covers_of({at: leaf.cover for at, leaf in kept.items()}).items():
        nodes[at] = evolve(kept[at], cover=cover) if are_known else Leaf(kept[at].value, 0, 0.0)
    return from_preorder(nodes)


def _directions(
    model: Model, columns: Sequence[Column], raws: Sequence[RawFeature]
) -> tuple[int, ...]:
    """A constraint on a column is one on its raw feature, reversed if the column falls."""
    directions = [0] * len(raws)
    for column, direction in zip(columns, directions_of(model)):
        runs = raws[column.feature].runs
        low, high = column.convert([runs[0][0], runs[-1][1]]) if direction and runs else (0, 1)
        if direction and low != high:
            falls = None not in (low, high) and as_number(low) > as_number(high)
            directions[column.feature] = -direction if falls else direction
    return tuple(directions)
