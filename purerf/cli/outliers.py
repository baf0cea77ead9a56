"""Score how unusual each row of a table is, with an isolation forest. No target is needed.

examples:
  purerf outliers payments.csv --drop id
  purerf outliers payments.csv --save forest.json -o scores.csv
"""

from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.cli import inputs
from purerf.cli.outputs import as_json, check_output, emit, emit_csv
from purerf.cli.running import add_printing_options, add_seed_option, progress_bar


def configure(parser: ArgumentParser) -> None:
    inputs.add_table_options(parser)
    inputs.add_feature_options(parser.add_argument_group("columns (by name, or `first` or `last`)"))
    add = parser.add_argument
    add("--n-estimators", "--trees", type=int, default=100, metavar="N", help="default: 100")
    add("--max-samples", type=size, default=256, metavar="N", help="a tree's rows (default: 256)")
    add("--save", metavar="MODEL", help="save the forest, so that `predict` can score other rows")
    add("-o", "--output", metavar="FILE", help="write to a file")
    add_seed_option(parser)
    add_printing_options(parser)


def size(text: str) -> int | float:
    """A count or a fraction. argparse names this function in its message."""
    return int(text) if text.isdecimal() else float(text)


def run(options: Namespace) -> None:
    path = inputs.table_path(options)
    check_output(options)
    check_output(Namespace(**vars(options) | {"output": options.save}))
    if options.save is not None and options.save in ("-", options.output):
        raise rf.ParameterError("--save needs a file of its own")
    roles = inputs.chosen(options, ["drop", "categorical", "numeric"])
    # A row of totals is kept, since every row is to get a score.
    data = rf.read_csv(path, None, totals="keep", **roles, **inputs.dialect_from(options))
    inputs.tell(data.notes)
    sizes = options.n_estimators, options.max_samples
    with progress_bar(options, options.n_estimators, "tree") as progress:
        model = rf.fit_isolation_forest(data, rf.Key(options.seed), *sizes, progress=progress)
    if options.save is not None:
        rf.save(model, options.save)
    with progress_bar(options, None, "row") as progress:
        scores = rf.anomaly_scores(model, data.rows, progress=progress)
    if options.json:
        emit(options, as_json({"anomaly_scores": scores}))
    else:
        emit_csv(options, [["row", "anomaly score"], *enumerate(scores, 1)])
