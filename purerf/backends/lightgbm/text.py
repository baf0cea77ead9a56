"""The sections of LightGBM's text model."""

import re

from attrs import frozen

from purerf.backends.building import require
from purerf.backends.float32 import float32

# LightGBM reads any value up to this size as zero.
ZERO = float32(1e-35)


@frozen
class Text:
    """A model's text, as names and values that are still strings."""

    header: dict[str, str]
    trees: list[dict[str, str]]
    parameters: dict[str, str]
    """Empty if the text has no block of parameters."""
    last_line: str


def parsed(text: str) -> Text:
    """Split the text into its sections."""
    body, ended, tail = text.replace("\r\n", "\n").partition("\nend of trees")
    _, closed, last = tail.partition("\nend of parameters")
    require(ended and closed, "it stops before its end")
    header, *trees = map(_fields, re.split(r"\n(?=Tree=)", body))
    require(len(trees) == len(header["tree_sizes"].split()) > 0, "its counts of trees disagree")
    return Text(header, trees, dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.M)), last.strip())


def _fields(block: str) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in block.split("\n"))}
