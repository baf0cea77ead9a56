"""Check that a model was trained right on a table.

examples:
  purerf audit model.json --example
  purerf audit xgboost.json houses.csv --target price --set tree_method=exact --set eta=0.1
  purerf audit lightgbm.txt houses.csv --jobs 4 --accept "wrong-tree-count=stopped by hand"
"""

from argparse import ArgumentParser, Namespace

from purerf.api.isolation import check_has_target
from purerf.cli import inputs
from purerf.cli.accept_option import accepted, add_accept_option
from purerf.cli.outputs import EXIT_STATUS, as_json
from purerf.cli.running import add_jobs_option, add_printing_options, progress_bar, workers


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    parser.add_argument("--strict", action="store_true", help="allow no convention or rounding")
    parser.add_argument("--trees", type=int, metavar="N", help="search the splits of only N trees")
    inputs.add_training_options(parser)
    add_accept_option(parser)
    add_jobs_option(parser)
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf import backends, check  # Only the commands that judge need to load these.

    model = inputs.model_from(options)
    check_has_target(model, "an audit")
    options.task = options.task or model.schema.task
    data = inputs.training_data(options, model.schema)
    profile, accept = backends.TEXTBOOK if options.strict else None, accepted(options)
    with workers(options) as pool, progress_bar(options, len(model.trees), "tree") as progress:
        report = check.audit(
            model,
            data,
            trees=options.trees,
            profile=profile,
            accept=accept,
            executor=pool,
            progress=progress,
        )
    print(as_json(report.as_data()) if options.json else f"{report}\n", end="")
    return EXIT_STATUS[report.status]
