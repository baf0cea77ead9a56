"""The options that name a table or a model, and say how to read it."""

import json
import runpy
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ArgumentGroup
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import purerf as rf
from purerf.files.example import EXAMPLE_CREDIT, EXAMPLE_PATH, EXAMPLE_TARGET
from purerf.files.models.loading import MAX_BYTES
from purerf.files.models.saving import OPENING
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Row, Schema


class InputPath(str):
    """The type of every option that names a file to read, so that no output can replace it."""

    __slots__ = ()


def add_model_options(parser: ArgumentParser) -> None:
    """MODEL."""
    parser.add_argument(
        "model",
        type=InputPath,
        metavar="MODEL",
        help="purerf's, XGBoost's, LightGBM's, CatBoost's or ONNX",
    )
    parser.add_argument(
        "--set", **_REPEATED, metavar="NAME=VALUE", help="a parameter that MODEL does not record"
    )
    parser.add_argument(
        "--max-bytes", type=int, default=MAX_BYTES, metavar="N", help="refuse a larger model file"
    )


def model_from(options: Namespace) -> Model:
    """The model that the options name."""
    return models_from(options)[0]


def models_from(options: Namespace, *others: str) -> list[Model]:
    """MODEL, and then some other files, each with whatever `--set` gives its library."""
    parameters = dict(map(_parameter, options.set))
    path = "/dev/stdin" if options.model == "-" else options.model
    if _is_saved_by_purerf(getattr(options, "file", None) or "") and not _is_saved_by_purerf(path):
        raise rf.ParameterError(f"the model comes first: purerf {options.command} MODEL FILE")
    paths = [path, *others]
    if not parameters and all(map(_is_saved_by_purerf, paths)):
        return [rf.load(one, max_bytes=options.max_bytes) for one in paths]
    from purerf.backends.loading import load_together  # purerf's own files need no other reader.

    parameters["max_bytes"] = options.max_bytes
    return load_together(paths, partial(_rows_at_hand, options), parameters)


def _parameter(setting: str) -> tuple[str, object]:
    name, equals, text = setting.partition("=")
    if not equals or name in ("source", "max_bytes"):
        raise rf.ParameterError(f"--set takes a parameter's NAME=VALUE, not {setting!r}")
    try:
        return name, json.loads(text)
    except (ValueError, RecursionError):
        return name, text


def _rows_at_hand(options: Namespace, schema: Schema) -> Sequence[Row]:
    """The command's table, for a reader that asks for it. A pipe can be read only once."""
    path = getattr(options, "file", None) or getattr(options, "rows", None)
    path = path or getattr(options, "within_table", None)
    if not isinstance(path, str) or not Path(path).is_file():
        return ()
    return rf.read_rows(path, schema, **dialect_from(options)).rows


def _is_saved_by_purerf(path: str) -> bool:
    if not Path(path).is_file():  # A pipe can be read only once.
        return False
    with Path(path).open("rb") as file:
        return file.read(len(OPENING)) == OPENING


def function_from(place: str, name: str) -> Callable[..., object]:
    """The user's own function, from a Python file or a module. This runs that code."""
    sys.path.insert(0, str(Path(place).parent if place.endswith(".py") else Path.cwd()))
    try:
        names = runpy.run_path(place) if place.endswith(".py") else vars(import_module(place))
    except Exception as error:
        raise rf.ParameterError(
            f"{place} failed to load: {type(error).__name__}: {error}"
        ) from None
    if name not in names:
        raise rf.ParameterError(f"{place} defines no {name!r}")
    function: Callable[..., object] = names[name]
    return function


def add_table_options(parser: ArgumentParser) -> None:
    """FILE, and how it is written."""
    parser.add_argument(
        "file",
        nargs="?",
        type=InputPath,
        metavar="FILE",
        help="a CSV file, or - for standard input",
    )
    parser.add_argument("--example", action="store_true", help="use the bundled table as FILE")
    add_dialect_options(parser)


def add_dialect_options(parser: ArgumentParser) -> None:
    """How a table is written."""
    group = parser.add_argument_group("how FILE is written (worked out from it by default)")
    group.add_argument("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    group.add_argument("--delimiter", metavar="CHARACTER", help="what is between cells")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--header", action=BooleanOptionalAction, help="the first row holds names")
    group.add_argument("--missing", **_REPEATED, metavar="WORD", help="one more word for missing")
    group.add_argument(
        "--not-missing", **_REPEATED, metavar="WORD", help="keep a word such as NA as a category"
    )
    group.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")


def add_training_options(parser: ArgumentParser) -> None:
    """FILE, and what its columns are for."""
    add_table_options(parser)
    group = parser.add_argument_group("columns (by name, or `first` or `last`)")
    group.add_argument(
        "--target", **_REPEATED, metavar="COLUMN", help="the column to predict; repeat for several"
    )
    group.add_argument(
        "--task",
        choices=["classification", "regression"],
        help="whether the target is labels or numbers",
    )
    group.add_argument("--weights", metavar="COLUMN", help="the column of row weights")
    group.add_argument(
        "--offsets", **_REPEATED, metavar="COLUMN", help="the column of boosting's starting scores"
    )
    add_feature_options(group)
    parser.add_argument(
        "--totals", choices=["drop", "keep"], help="what to do with rows that look like totals"
    )


def add_feature_options(group: _ArgumentGroup) -> None:
    """Which columns are features, and of what kind."""
    group.add_argument("--drop", **_REPEATED, metavar="COLUMN", help="leave a column out")
    group.add_argument(
        "--categorical", **_REPEATED, metavar="COLUMN", help="read a column as text, as it is"
    )
    group.add_argument(
        "--numeric", **_REPEATED, metavar="COLUMN", help="read codes such as 007 as numbers"
    )


_REPEATED: dict[str, Any] = {"action": "append", "default": []}


def table_path(options: Namespace) -> str:
    """FILE, or the example in its place."""
    if options.example == (options.file is not None):
        raise rf.ParameterError("give either a FILE or --example")
    return str(EXAMPLE_PATH if options.example else options.file)


def dialect_from(options: Namespace) -> dict[str, Any]:
    """The keywords that `read_csv` and `read_rows` share."""
    names = ["encoding", "delimiter", "decimal", "header", "missing", "not_missing", "date_format"]
    dialect = chosen(options, names)
    return dialect | {"delimiter": "\t"} if options.delimiter in ("\\t", "tab") else dialect


def training_data(options: Namespace, schema: Schema | None = None) -> rf.Dataset:
    """Read the table, as a model's own was read if its schema is given, and print the notes."""
    path = table_path(options)
    if options.example:
        tell([f"Data: {EXAMPLE_CREDIT}"])
    if schema is None and _is_saved_by_purerf(path):
        raise rf.ParameterError(
            f"{path} is a saved model, but {options.command} takes a table and fits models of its"
            " own. To use a saved model, see purerf predict."
        )
    target = target_from(options.target, schema, EXAMPLE_TARGET if options.example else None)
    names = ["task", "weights", "offsets", "drop", "categorical", "numeric", "totals"]
    roles = chosen(options, names)
    data = rf.read_csv(path, target, **roles, **dialect_from(options), like=schema)
    tell(data.notes)
    return data


def target_from(
    given: Sequence[str], schema: Schema | None, default: str | None = None
) -> str | Sequence[str]:
    """The column or columns that `--target` names, or else those that a model records."""
    if schema is not None and schema.targets:
        return given or schema.targets
    if given:
        return given[0] if len(given) == 1 else given
    if schema is not None and schema.target != "target":
        return schema.target
    if default is None:
        raise rf.ParameterError("name the column to predict with --target (or --target last)")
    return default


def chosen(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of these options that were given, so that the library's defaults hold for the rest."""
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def tell(notes: Iterable[str]) -> None:
    """Notes go to standard error, apart from the results."""
    for note in notes:
        print(note, file=sys.stderr)
