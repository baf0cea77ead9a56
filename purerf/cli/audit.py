"""Check that a model was trained right on a table.

examples:
  purerf audit model.json --example
  purerf audit xgboost.json houses.csv --target price --set tree_method=exact --set eta=0.1
"""

from argparse import ArgumentParser, Namespace

from attrs import asdict

from purerf.cli import inputs
from purerf.cli.outputs import FAULT, as_json
from purerf.cli.running import add_printing_options, progress_bar
from purerf.spec.models import trees_of


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    parser.add_argument("--strict", action="store_true", help="allow no convention or rounding")
    inputs.add_training_options(parser)
    add_printing_options(parser)


def run(options: Namespace) -> int:
    from purerf import backends, check  # Only the commands that judge need to load these.

    model = inputs.model_from(options)
    options.task = options.task or model.schema.task
    if options.target is None and model.schema.target != "target":
        options.target = model.schema.target
    data = inputs.training_data(options, model.schema)
    with progress_bar(options, len(trees_of(model)), "tree") as progress:
        profile = backends.TEXTBOOK if options.strict else None
        report = check.audit(model, data, profile=profile, progress=progress)
    summary = {"ok": report.ok, "counts": dict(report.counts)}
    print(as_json(summary | asdict(report)) if options.json else f"{report}\n", end="")
    return 0 if report.ok else FAULT
