"""The options that narrow a check to some ranges."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from math import inf

import purerf as rf
from purerf.cli import inputs
from purerf.spec.data import Feature, Row, Schema, Value


def add_within_options(parser: ArgumentParser) -> None:
    """--within and --within-table."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--within",
        action="append",
        default=[],
        metavar="FEATURE=VALUES",
        help="LOW..HIGH, a value, or categories with commas between; an empty item is a missing"
        " value; may be repeated",
    )
    group.add_argument(
        "--within-table",
        type=inputs.InputPath,
        metavar="FILE",
        help="keep to the ranges and the categories of a CSV file",
    )
    inputs.add_dialect_options(parser)


def feature_named(word: str, schema: Schema) -> int | str:
    """A word is a name if the model has it, and otherwise a position if it can be one."""
    return int(word) if word.isdecimal() and word not in schema.names else word


def rows_in(path: str, options: Namespace, schema: Schema) -> Sequence[Row]:
    """The rows of a file that an option names."""
    table = rf.read_rows(path, schema, **inputs.dialect_from(options))
    inputs.tell(table.notes)
    return table.rows


def within(options: Namespace, schema: Schema) -> Mapping[int, object] | Sequence[Row]:
    """The `within=` argument of a check."""
    from purerf.check.inputs.within import feature_position

    if options.within_table is not None:
        return rows_in(options.within_table, options, schema)
    found: dict[int, object] = {}
    for setting in options.within:
        named = [name for name in schema.names if setting.startswith(f"{name}=")]
        name = max(named, key=len, default=setting.partition("=")[0])
        if name == setting:
            raise rf.ParameterError(f'--within takes FEATURE=VALUES, such as "{setting}=0..1"')
        if (at := feature_position(schema, feature_named(name, schema))) in found:
            raise rf.ParameterError(f"--within names {schema.names[at]!r} twice")
        found[at] = _values(setting[len(name) + 1 :], schema.features[at])
    return found


def _values(text: str, feature: Feature) -> object:
    if text in feature.categories:
        return {text}
    is_text = any(isinstance(one, str) for one in feature.categories[:1])
    first, *others = items = [item.strip() for item in text.split(",")]
    if is_text or ".." not in first:
        return {(item if is_text else _number(item, feature)) if item else None for item in items}
    if any(others) or "..." in first:
        raise rf.ParameterError(
            f"--within takes one range LOW..HIGH for {feature.name!r}, not {text!r}"
        )
    low, _, high = first.partition("..")
    ends = _number(low, feature) if low else -inf, _number(high, feature) if high else inf
    return (*ends, None) if others else ends


def _number(text: str, feature: Feature) -> Value:
    """Anything else is left for the check, which reads a date and refuses other text."""
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
    try:
        return text if feature.dates else float(text)
    except ValueError:
        return text
