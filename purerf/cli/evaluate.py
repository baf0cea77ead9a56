"""Compare kinds of model on a table, under repeated stratified validation.

examples:
  purerf evaluate --example --jobs 2
  purerf evaluate houses.csv --target price --model forest --model boosting --metric r2
"""

from argparse import ArgumentParser, Namespace

from attrs import asdict

import purerf as rf
from purerf.cli.inputs import add_training_options
from purerf.cli.models import constant_fit, data_for, fits_for
from purerf.cli.outputs import add_metric_option, as_json
from purerf.cli.parameters import add_parameter_options
from purerf.cli.running import add_running_options, progress_bar, workers
from purerf.cli.summaries import comparison_rows
from purerf.show.columns import aligned

USUAL = ["tree", "bagging", "forest", "boosting"]
WITH_OFFSETS = ["boosting", "newton-boosting"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="default: 5")
    parser.add_argument("--repeats", type=int, default=2, metavar="N", help="default: 2")
    add_metric_option(parser)
    add_training_options(parser)
    add_parameter_options(parser, several=True)
    add_running_options(parser)


def run(options: Namespace) -> None:
    models = options.model or (WITH_OFFSETS if options.offsets else USUAL)
    if not options.model and len(options.target) > 1:
        models = [name for name in USUAL if name != "boosting"]  # It takes one target.
    data = data_for(options, models)
    fits = fits_for(options, models, data)
    total = (len(fits) + 1) * options.folds * options.repeats
    with workers(options) as executor, progress_bar(options, total, "fit") as progress:
        validation = rf.cross_validate(
            {**fits, "constant": constant_fit(options, data)},
            data,
            rf.Key(options.seed),
            n_splits=options.folds,
            n_repeats=options.repeats,
            metric=options.metric,
            executor=executor,
            progress=progress,
        )
    best = validation.best
    if options.json:
        differences = {
            name: asdict(validation.difference(name, best)) for name in validation.scores
        }
        print(as_json(asdict(validation) | {"best": best, "differences": differences}), end="")
    else:
        print(aligned(comparison_rows(validation)))
        print(
            f"\nMeans and deviations are over {options.folds * options.repeats} folds. Differences"
            " are paired, with one standard\nerror that allows for shared training rows."
            ' "Worse" is by more than two of those.'
        )
