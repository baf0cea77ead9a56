"""The sections of LightGBM's text model, and the fields that the reader knows."""

import re

from attrs import frozen

from purerf.backends.building import refuse_unknown, require
from purerf.backends.float32 import float32
from purerf.spec.support.errors import ModelFileError, UnsupportedError

# LightGBM reads any value up to this size as zero.
ZERO_THRESHOLD = float32(1e-35)

# LightGBM predicts from the header and the trees alone, so any parameter is harmless here.
_HEADER_FIELDS = (
    "tree version num_class num_tree_per_iteration label_index max_feature_idx objective"
    " average_output feature_names monotone_constraints feature_infos tree_sizes"
)
_TREE_FIELDS = (
    "Tree num_leaves num_cat split_feature split_gain threshold decision_type left_child"
    " right_child leaf_value leaf_weight leaf_count internal_value internal_weight internal_count"
    " cat_boundaries cat_threshold is_linear shrinkage"
)

# All that may follow the trees. Each section is optional.
_TAIL = re.compile(
    r"\n?(?:feature[_ ]importances:\n(?:[^\n]+=\d+\n)*)?"
    r"\n?(?:parameters:\n(?P<parameters>.*?)end of parameters)?"
    r"\n?(?:pandas_categorical:(?P<categories>[^\n]+))?\n?",
    re.DOTALL,
)


@frozen
class Text:
    """A model's text, as names and values that are still strings."""

    header: dict[str, str]
    trees: list[dict[str, str]]
    parameters: dict[str, str]
    """Empty if the text has no block of parameters."""
    pandas_categorical: str
    """JSON: the categories of each category column of the training frame, or null."""


def parsed(content: str) -> Text:
    """Split the text into its sections."""
    lines = [line.strip(" \t") for line in content.replace("\r", "\n").split("\n")]
    body, rest = _split_after_trees("".join(f"{line}\n" for line in lines if line))
    if "\nparser:" in rest:
        raise UnsupportedError("a LightGBM model with a parser of its own is not supported")
    tail = _TAIL.fullmatch(rest)
    if tail is None:
        raise ModelFileError("what follows its trees is incomplete, or is not LightGBM's")
    header, *trees = map(_fields, re.split(r"\n(?=Tree=)", body))
    _refuse_unknown_fields(header, trees)
    numbers = [tree["Tree"] for tree in trees]
    count = len(header["tree_sizes"].split()) if "tree_sizes" in header else len(trees)
    require(numbers == list(map(str, range(count))), "a tree is missing or out of order")
    parameters = re.findall(r"^\[(\w+): (.*)\]$", tail["parameters"] or "", re.MULTILINE)
    return Text(header, trees, dict(parameters), tail["categories"] or "null")


def _split_after_trees(text: str) -> tuple[str, str]:
    """Before 2.2 no line marks the end of the trees, but the importances always follow them."""
    body, ended, rest = text.partition("\nend of trees")
    if not ended:
        body, ended, rest = text.partition("\nfeature importances:")
        rest = ended + rest
    require(ended, "it stops before the end of its trees")
    return body, rest


def _fields(block: str) -> dict[str, str]:
    """A line with no value is a flag, such as `average_output`."""
    lines = [line.partition("=") for line in block.split("\n")]
    fields = {name: value if equals else "1" for name, equals, value in lines}
    require(len(fields) == len(lines), "a field is repeated")
    return fields


def _refuse_unknown_fields(header: dict[str, str], trees: list[dict[str, str]]) -> None:
    if "version" not in header:
        raise UnsupportedError("LightGBM's format before v2 is not supported")
    if header["version"] not in ("v2", "v3", "v4"):
        raise UnsupportedError(f"LightGBM's format {header['version']!r} is not supported")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise UnsupportedError("LightGBM's linear leaves are not supported")
    refuse_unknown(header, _HEADER_FIELDS.split(), "LightGBM's header field")
    for tree in trees:
        refuse_unknown(tree, _TREE_FIELDS.split(), "LightGBM's tree field")
