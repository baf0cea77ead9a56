"""The report: one page about what trees make of a table."""

from purerf.api.parameters import check_dataset
from purerf.api.targets import check_one_target
from purerf.api.workers import OptionalExecutor, Progress, reporting
from purerf.charts.pages import feature_sections, html, model_sections, table_section
from purerf.charts.pages.study import Study
from purerf.spec.data import Dataset
from purerf.spec.keys import Key

SECTIONS = (
    table_section.what_was_read,
    model_sections.how_models_compare,
    model_sections.enough_trees,
    feature_sections.which_features,
    feature_sections.what_features_do,
    model_sections.one_tree,
)


def report(
    data: Dataset,
    key: Key,
    source: str,
    *,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> str:
    """The page, as HTML. `source` names the table, and `progress` counts the `SECTIONS`."""
    check_dataset(data)
    check_one_target(data.schema, "the report")
    study = Study(data, key, source, executor)
    parts = [part for section in reporting(SECTIONS, progress) for part in section(study)]
    return html.page(f"Predicting {data.schema.target}", parts)
