"""Prove limits on a model's output, and find the rows that come nearest to them.

examples:
  purerf bounds model.json --within fico=300..850 --within home=OWN,RENT
  purerf bounds new.txt --minus old.txt --within-table loans.csv
"""

from argparse import ArgumentParser, Namespace

from purerf.api.labels import labels_by_text
from purerf.cli import inputs
from purerf.cli.compare import add_proof_options
from purerf.cli.outputs import as_json
from purerf.cli.running import progress_bar
from purerf.cli.within_option import within


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    add = parser.add_argument
    add("--minus", type=inputs.InputPath, metavar="OTHER", help="subtract this model's raw score")
    add("--label", help="whose probability is the output (default: the second of two)")
    add("--inputs", choices=["float64", "float32"], help="what the models can receive")
    add_proof_options(parser)


def run(options: Namespace) -> None:
    from purerf import check  # Only the commands that judge need to load it.

    model, *others = inputs.models_from(options, *filter(None, [options.minus]))
    with progress_bar(options, None, "step") as progress:
        found = check.bounds(
            model,
            minus=others[0] if others else None,
            within=within(options, model.schema),
            label=labels_by_text(model.schema.labels).get(options.label, options.label),
            missing=not options.no_missing,
            progress=progress,
            **inputs.chosen(options, ["inputs", "budget"]),
        )
    print(as_json(found.as_data()) if options.json else f"{found}\n", end="")
