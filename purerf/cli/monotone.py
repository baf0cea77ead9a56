"""Prove that a model's output never falls, or never rises, as a feature rises.

examples:
  purerf monotone model.json --increasing income --decreasing debt
  purerf monotone model.txt --increasing 0 --label 2 --no-missing
"""

from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.api.labels import labels_by_text
from purerf.cli import inputs
from purerf.cli.accept_option import accepted
from purerf.cli.compare import add_proof_options, print_report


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
    add_proof_options(parser)


def run(options: Namespace) -> int:
    from purerf import check  # Only the commands that judge need to load it.

    if not (options.increasing or options.decreasing):
        raise rf.ParameterError("name a feature with --increasing or --decreasing")
    if both := set(options.increasing) & set(options.decreasing):
        raise rf.ParameterError(f"{min(both)!r} is given both directions")
    model = inputs.model_from(options)
    constraints = {
        int(word) if word.isdecimal() and word not in model.schema.names else word: direction
        for words, direction in ((options.increasing, 1), (options.decreasing, -1))
        for word in words
    }
    labels = labels_by_text(model.schema.labels)
    report = check.monotone(
        model,
        constraints,
        label=labels.get(options.label, options.label),
        missing=not options.no_missing,
        accept=accepted(options),
        **inputs.chosen(options, ["budget"]),
    )
    return print_report(options, report)
