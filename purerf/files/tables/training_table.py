"""Read a CSV file to learn from. `docs/tables.md` says what is accepted."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from attrs import evolve, frozen

from purerf.api.datasets import checked_names, dataset_of, with_offsets
from purerf.api.parameters import one_of
from purerf.files.atomic import FilePath
from purerf.files.tables import targets
from purerf.files.tables.features import Parsed, parsed
from purerf.files.tables.names import heading_key, select_columns
from purerf.files.tables.numbers import Notation, finite_numbers, numbers_of
from purerf.files.tables.prediction_table import takes_numbers, values_for
from purerf.files.tables.sheet import Dialect, Sheet, listed, naming, read_sheet
from purerf.files.tables.totals import without_totals
from purerf.spec.data import Dataset, Feature, Schema, Target, Task, Value
from purerf.spec.support.errors import DataError
from purerf.spec.support.table_format import TableFormat, Totals


def read_csv(
    path: FilePath,
    target: str | int | Sequence[str | int] | None,
    task: Task | None = None,
    *,
    weights: str | None = None,
    offsets: Collection[str] = (),
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
    drop: Collection[str] = (),
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    totals: Totals | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
    like: Schema | None = None,
) -> Dataset:
    """A data set from a delimited text file. Its `notes` say what was left out.

    `target` is a column's name, "first", "last" or an index. A list of those gives each row a tuple
    of targets. With None the data has no target, and suits only an isolation forest.

    `weights`, `offsets`, `categorical`, `numeric` and `drop` name columns. `missing` adds words
    that mean a missing value, and `not_missing` keeps words such as "NA" as categories. `totals`
    says whether to "drop" or "keep" rows that look like totals. The header, the delimiter, the
    decimal mark and the date format are worked out from the file unless they are given. Where the
    file is ambiguous, an error names the option. `like=model.schema` reads it as that model's was.
    """
    one_of("task", task, ("classification", "regression", None))
    recorded = like.table if like else None
    totals = totals or (recorded.totals if recorded else None)
    dialect = Dialect(
        encoding,
        delimiter,
        decimal,
        missing,
        not_missing,
        date_format,
        recorded,
        totals,
        header=header,
    )
    with naming(path):
        named = [target] if isinstance(target, str | int) else list(target or ())
        wanted = [one for one in named if isinstance(one, str)]
        sheet = read_sheet(
            path, dialect, [*wanted, *(like.names if like else ())], predicting=False
        )
        if recorded:
            offsets = offsets or recorded.offsets
            weights = weights or (recorded.weights if recorded.weights in sheet.names else None)
        roles = Roles(
            targets=select_columns(named, sheet.names),
            has_one_target=isinstance(target, str | int),
            weights=select_columns(listed(weights), sheet.names),
            offsets=select_columns(listed(offsets), sheet.names),
            categorical=set(select_columns(listed(categorical), sheet.names)),
            numeric=set(select_columns(listed(numeric), sheet.names)),
            dropped=set(select_columns(listed(drop), sheet.names)),
            known=_known_features(like, sheet),
        )
        sheet = reduce(targets.rows_with_a_target, roles.targets, without_totals(sheet))
        return _dataset(sheet, roles, task, like)


@frozen
class Roles:
    """What the columns are for, by their positions."""

    targets: Sequence[int]
    has_one_target: bool
    """Whether a row's target is a plain value, and not a tuple."""
    weights: Sequence[int]
    offsets: Sequence[int]
    categorical: Collection[int]
    numeric: Collection[int]
    dropped: Collection[int]
    known: Mapping[int, Feature]
    """The columns that are features of the model that the file is read for."""


def _known_features(like: Schema | None, sheet: Sheet) -> dict[int, Feature]:
    features = like.features if like else ()
    exact = {feature.name: feature for feature in features}
    alike = {heading_key(feature.name): feature for feature in features}
    found = (exact.get(name) or alike.get(heading_key(name)) for name in sheet.names)
    return {index: feature for index, feature in enumerate(found) if feature is not None}


def _dataset(sheet: Sheet, roles: Roles, task: Task | None, like: Schema | None) -> Dataset:
    notation = sheet.notation(i for i in range(sheet.count) if _holds_numbers(sheet, i, roles))
    task, row_targets = _targets(sheet, roles, notation, task, like)
    others = {*roles.targets, *roles.weights, *roles.offsets, *roles.dropped}
    columns = {
        i: _feature(sheet, i, roles, notation) for i in range(sheet.count) if i not in others
    }
    notes = [column.note for column in columns.values() if column.note]
    kept = {sheet.columns[i].name: one for i, one in columns.items() if one.values is not None}
    names = [sheet.columns[i].name for i, one in columns.items() if one.values is not None]
    if not kept:
        raise DataError(" ".join(["no column is left to learn from.", *notes]))

    weights = [targets.weights_of(sheet.columns[index], notation) for index in roles.weights]
    offsets = [finite_numbers(sheet.columns[index], notation) for index in roles.offsets]
    data = dataset_of(
        task,
        dict(zip(checked_names(names, len(names)), (one.values or () for one in kept.values()))),
        row_targets,
        weights[0] if weights else None,
        categorical={name for name, one in kept.items() if one.kind == "categories"},
        dates={name for name, one in kept.items() if one.kind == "dates"},
        target=[sheet.columns[index].name for index in roles.targets],
    )
    schema = evolve(data.schema, table=_table_format(sheet, roles, notation, kept))
    data = evolve(data, schema=schema, notes=(*sheet.notes, *notes))
    return with_offsets(data, list(zip(*offsets)) if offsets else None)


def _holds_numbers(sheet: Sheet, index: int, roles: Roles) -> bool:
    if index in roles.dropped or index in roles.categorical:
        return False
    if index in roles.known:
        return takes_numbers(roles.known[index])
    return sheet.columns[index].is_numeric


def _targets(
    sheet: Sheet, roles: Roles, notation: Notation, task: Task | None, like: Schema | None
) -> tuple[Task, Sequence[Value | Target] | None]:
    columns = [sheet.columns[index] for index in roles.targets]
    if not columns:
        return "regression", None
    if not roles.has_one_target:
        one_of("task, with several targets,", task or "regression", ["regression"])
        advice = " Several targets must all be numbers."
        return "regression", list(zip(*(finite_numbers(one, notation, advice) for one in columns)))
    column, task = columns[0], task or (like.task if like else None)
    if roles.targets[0] in roles.categorical and task != "regression":
        return "classification", column.as_categories()
    if (task or targets.task_of(column, notation)) == "regression":
        return "regression", finite_numbers(column, notation, targets.IF_LABELS)
    return "classification", targets.labels_of(column, notation, like.labels if like else ())


def _feature(sheet: Sheet, index: int, roles: Roles, notation: Notation) -> Parsed:
    column = sheet.columns[index]
    if index in roles.categorical:
        return Parsed(column.as_categories(), "categories")
    if index in roles.numeric:
        return Parsed(numbers_of(column, notation))
    if (feature := roles.known.get(index)) is not None:
        values = values_for(feature, column, notation, sheet.dialect)
        if feature.dates:
            return Parsed(values, "dates", date_format=sheet.dialect.date_format_of(feature.name))
        return Parsed(values, "numbers" if feature.kind == "numeric" else "categories")
    unnamed = column.name.startswith("Unnamed: ") or (sheet.header and index in sheet.unnamed)
    return parsed(column, notation, sheet.dialect.date_format, unnamed=unnamed)


def _table_format(
    sheet: Sheet, roles: Roles, notation: Notation, features: Mapping[str, Parsed]
) -> TableFormat:
    names, words = sheet.names, sheet.dialect.words()
    return TableFormat(
        columns=tuple(names),
        header=sheet.header,
        missing=words.missing,
        not_missing=words.not_missing,
        decimal=notation.decimal,
        thousands=notation.thousands,
        date_formats=tuple((n, one.date_format) for n, one in features.items() if one.date_format),
        weights=names[roles.weights[0]] if roles.weights else None,
        offsets=tuple(names[index] for index in roles.offsets),
        delimiter=sheet.delimiter,
        totals=sheet.dialect.totals,
    )
