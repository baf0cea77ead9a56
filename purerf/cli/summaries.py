"""Results as rows of words, for the command to print."""

from collections.abc import Sequence

from purerf.analysis.validation import Validation
from purerf.show.columns import figure
from purerf.show.words import counted, printable
from purerf.spec.data import Dataset

SHOWN = 5


def table_rows(data: Dataset) -> list[list[str]]:
    """What a data set holds.

    >>> import purerf as rf
    >>> from purerf.cli.summaries import table_rows
    >>> table_rows(rf.regression([[1, "a"], [None, "b"]], [5, 7]))[:2]
    [['Rows', '2, with 1 missing value'], ['Features', '1 numeric, 1 categorical (x1)']]
    """
    features, labels = data.schema.features, data.schema.labels
    dates = [feature.name for feature in features if feature.dates]
    categorical = [feature.name for feature in features if feature.kind == "categorical"]
    kinds = f"{len(features) - len(dates) - len(categorical)} numeric"
    kinds += f", {len(dates)} of dates ({_some(dates)})" if dates else ""
    kinds += f", {len(categorical)} categorical"
    kinds += f" ({_some(categorical)})" if categorical else ""
    missing = sum(row.count(None) for row in data.rows)
    gaps = f", with {counted(missing, 'missing value')}" if missing else ""
    holds = counted(len(data.schema.targets), "number") if data.schema.targets else "a number"
    if labels:
        holds = f"{counted(len(labels), 'class', 'classes')} ({_some(labels)})"
    return [
        ["Rows", f"{len(data.rows):,}{gaps}"],
        ["Features", kinds],
        ["Target", f"{printable(data.schema.target)}: {holds}"],
    ]


def _some(items: Sequence[object]) -> str:
    shown = [printable(str(item)) for item in items[:SHOWN]]
    return ", ".join([*shown, "..."] if len(items) > SHOWN else shown)


def comparison_rows(validation: Validation) -> list[list[str]]:
    """A header, and each model beside the best. "Worse" means by over two standard errors."""
    best = validation.best
    rows = [["Model", validation.metric, "Deviation", f"Against {best}", ""]]
    for name, spread in validation.scores.items():
        gap = validation.difference(name, best)
        against = f"{figure(gap.mean, '+')} +- {figure(gap.standard_error)}"
        verdict = "worse" if abs(gap.mean) > 2 * gap.standard_error else "too close to call"
        comparison = ["", ""] if name == best else [against, verdict]
        rows.append([name, figure(spread.mean), figure(spread.deviation), *comparison])
    return rows
