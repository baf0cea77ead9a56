"""Read the trees of a file that is laid out just as `dumps` writes it, without parsing them first.

Making a dict for each node costs more than everything else in loading, and most of a forest's
text repeats. So each distinct piece of text is checked once. This reader only accepts or gives
up: `loading_trees` reads every other layout, and says what is wrong with a damaged file.
"""

import json
import re
from collections.abc import Callable
from functools import cache

from purerf.files.models.numbered_nodes import check_sum_is_one
from purerf.files.models.strict_json import Document, parse, typed
from purerf.spec.data import Schema
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.errors import ModelFileError
from purerf.spec.tree import Branch, Leaf, Tree

BEFORE_TREES, BETWEEN_TREES, AFTER_TREES = ',\n"trees":[\n', ",\n", "\n]\n}\n"

# These match only valid JSON numbers, with too few digits to be infinite.
_WHOLE = r"(?:0|[1-9][0-9]{0,17})"
_FLOAT = rf"{_WHOLE}(?:\.[0-9]+(?:e-[0-9]+|e\+[0-9]{{2}})?|e-[0-9]+|e\+[0-9]{{2}})"
_LEAF = re.compile(rf'"value":(\[[-+.,e0-9]*\]),"count":({_WHOLE}),"cover":({_FLOAT})')
_AT_MOST = re.compile(rf'"feature":({_WHOLE}),"threshold":(-?{_FLOAT}),"missing":"(left|right)"')


class TreeLine(str):
    """The text of one tree."""

    __slots__ = ()


def document_with_lines(text: str) -> Document:
    """The parsed file, with a `TreeLine` in place of each tree."""
    header, _, trees = text.partition(BEFORE_TREES)
    if not trees.endswith(AFTER_TREES):
        raise _other_layout()
    document = typed(parse(header + BEFORE_TREES + AFTER_TREES), dict, "the model")
    lines = trees.removesuffix(AFTER_TREES).split(BETWEEN_TREES)
    return document | {"trees": list(map(TreeLine, lines))}


def line_reader(
    schema: Schema,
    value_from: Callable[[object], Output],
    question_from: Callable[[Document], Question],
    *,
    imported: bool,
) -> Callable[[TreeLine], Tree]:
    """A reader of one model's trees. The two functions check a leaf's value and a branch."""
    numeric = {str(at): at for at, one in enumerate(schema.features) if one.kind == "numeric"}
    value_of = cache(lambda text: value_from(_list(text)))

    def new_leaf(text: str) -> Leaf:
        if not (match := _LEAF.fullmatch(text)) or (cover := float(match[3])) > 1:
            raise _other_layout()
        return Leaf(value_of(match[1]), int(match[2]), cover)

    # The audit tells an imported tree's leaves apart by identity, so they are never shared.
    leaf_of = new_leaf if imported else cache(new_leaf)

    @cache
    def question_of(text: str) -> Question:
        if (match := _AT_MOST.fullmatch(text)) and match[1] in numeric:
            return AtMost(numeric[match[1]], float(match[2]), match[3] == "left")
        return question_from(typed(parse(f'{{{text},"left":0,"right":0}}'), dict, "it"))

    def tree_of(line: TreeLine) -> Tree:
        """As in `from_preorder`, a branch comes just after its two sides in reverse order."""
        nodes = line[2:-2].split("},{")
        subtrees: list[Tree] = []
        starts: list[int] = []
        covers: list[float] = []
        for position in reversed(range(len(nodes))):
            question, is_branch, children = nodes[position].rpartition(',"left":')
            if not is_branch:
                subtrees.append(leaf := leaf_of(children))
                starts.append(position)
                covers.append(leaf.cover)
            elif len(starts) > 1 and children == f'{starts.pop()},"right":{starts[-1]}':
                subtrees[-1] = Branch(question_of(question), subtrees.pop(), subtrees[-1])
                starts[-1] = position
            else:
                raise _other_layout()
        if starts != [0] or line[:2] + line[-2:] != "[{}]":
            raise _other_layout()
        if any(covers) or not imported:
            check_sum_is_one(covers[::-1], "the covers")
        return subtrees[0]

    return tree_of


def _list(text: str) -> object:
    """`parse` would make a new decoder each time, to look for repeated fields."""
    try:
        return json.loads(text)
    except ValueError:
        raise _other_layout() from None


def _other_layout() -> ModelFileError:
    return ModelFileError("the file is not laid out as purerf writes it")
