"""The report's section on the table itself."""

from collections import Counter
from collections.abc import Iterator, Sequence

from purerf.api.targets import as_values
from purerf.charts.pages import html
from purerf.charts.pages.html import Html, element, text
from purerf.charts.pages.study import Study
from purerf.show.words import PICTURE_DIGITS, Wording, counted, printable
from purerf.spec.data import Feature, Value

# A longer table of columns starts folded, under a list of their names.
MOST_UNFOLDED_COLUMNS, MOST_NAMED_COLUMNS, MOST_NAMED_CATEGORIES = 20, 60, 5


def what_was_read(study: Study) -> Iterator[Html]:
    """The file, the target, and what each column was taken to hold."""
    data, schema = study.whole, study.whole.schema
    target = Feature(schema.target, "categorical" if schema.labels else "numeric")
    yield text("h2", "What was read")
    yield text(
        "p",
        f"{printable(study.source)} gave {counted(len(data.rows), 'row')} and"
        f" {counted(len(schema.features), 'feature')}. The target, {printable(schema.target)},"
        f" holds {_contents(target, as_values(data.targets))}, so this is {schema.task}.",
    )
    yield from (text("p", note) for note in data.notes)
    rows = [
        [printable(feature.name), _contents(feature, column), f"{column.count(None):,}"]
        for feature, column in zip(schema.features, zip(*data.rows))
    ]
    columns = html.table(["Feature", "Holds", "Missing"], rows)
    if len(rows) > MOST_UNFOLDED_COLUMNS:
        named = first_few([name for name, _, _ in rows], MOST_NAMED_COLUMNS)
        columns = element("details", text("summary", f"The features are {named}."), columns)
    yield columns
    if len(set(data.weights)) > 1:
        yield text(
            "p",
            "The rows have weights. The models, their scores and partial dependence use them."
            " Counts of rows and the sizes of dots do not.",
        )
    if study.data is not data:
        yield text(
            "p",
            "To be quick, everything below but the last tree uses a random sample of"
            f" {len(study.data.rows):,} rows. Models on all the rows will usually score better.",
        )


def _contents(feature: Feature, column: Sequence[Value]) -> str:
    present = [value for value in column if value is not None]
    if not present:
        return "nothing"
    if feature.kind == "numeric":
        low, high = (Wording(PICTURE_DIGITS).value(feature, end(present)) for end in (min, max))
        return f"{'dates' if feature.dates else 'numbers'} from {low} to {high}"
    counts = Counter(present).most_common()
    named = [f"{printable(str(category))} ({count:,})" for category, count in counts]
    how_many = counted(len(counts), "category", "categories")
    return f"{how_many}: {first_few(named, MOST_NAMED_CATEGORIES)}"


def first_few(names: Sequence[str], most: int) -> str:
    """A list in words, with a count of the names past the first `most`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
