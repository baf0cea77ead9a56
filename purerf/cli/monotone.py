"""Prove that a model's output never falls, or never rises, as a feature rises.

examples:
  purerf monotone constrained.txt
  purerf monotone model.json --increasing income --decreasing debt
  purerf monotone model.txt --increasing 0 --label 2 --no-missing
"""

from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.api.labels import labels_by_text
from purerf.cli import inputs
from purerf.cli.accept_option import accepted, add_accept_option
from purerf.cli.compare import add_proof_options, print_report
from purerf.cli.running import progress_bar
from purerf.cli.within_option import feature_named, within


def configure(parser: ArgumentParser) -> None:
    inputs.add_model_options(parser)
    for option, verb in ("--increasing", "fall"), ("--decreasing", "rise"):
        parser.add_argument(
            option,
            action="append",
            default=[],
            metavar="FEATURE",
            help=f"the output must not {verb} with it: a name or a position; may be repeated",
        )
    parser.add_argument(
        "--label", help="whose probability is the output (default: the second of two)"
    )
    add_accept_option(parser)
    add_proof_options(parser)


def run(options: Namespace) -> int:
    from purerf import check  # Only the commands that judge need to load these.
    from purerf.backends.facts import directions_of

    if both := set(options.increasing) & set(options.decreasing):
        raise rf.ParameterError(f"{min(both)!r} is given both directions")
    model = inputs.model_from(options)
    constraints = {
        feature_named(word, model.schema): direction
        for words, direction in ((options.increasing, 1), (options.decreasing, -1))
        for word in words
    }
    if not constraints and not any(directions_of(model)):
        raise rf.ParameterError(
            "the model records no constraints; name a feature with --increasing or --decreasing"
        )
    labels = labels_by_text(model.schema.labels)
    with progress_bar(options, None, "step") as progress:
        report = check.monotone(
            model,
            constraints or None,
            within=within(options, model.schema),
            label=labels.get(options.label, options.label),
            missing=not options.no_missing,
            accept=accepted(options),
            progress=progress,
            **inputs.chosen(options, ["budget"]),
        )
    return print_report(options, report)
