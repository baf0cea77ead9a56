"""Measure which features a model needs, by shuffling them on rows that it never saw.

examples:
  purerf importance --example
  purerf importance houses.csv --target price --model boosting --repeats 20 --jobs 2
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from attrs import asdict

import purerf as rf
from purerf.analysis.scores import metric_for
from purerf.cli.inputs import add_training_options
from purerf.cli.models import OTHER_DRAWS, data_for, fit_model, importance_of
from purerf.cli.outputs import add_metric_option, as_json
from purerf.cli.parameters import KINDS, add_parameter_options
from purerf.cli.running import add_running_options, progress_bar, workers
from purerf.show.columns import aligned, figure
from purerf.show.words import printable
from purerf.spec.keys import child


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--repeats", type=int, default=10, metavar="N", help="shuffles of each (default: 10)")
    add("--correlation", type=float, default=0.8, metavar="X", help="what groups (default: 0.8)")
    add_metric_option(parser)
    add_training_options(parser)
    add_parameter_options(parser)
    add_running_options(parser)


def run(options: Namespace) -> None:
    train = test = data_for(options, [options.model])
    key, metric = child(rf.Key(options.seed), OTHER_DRAWS), metric_for(train, options.metric)
    bootstrap = getattr(options, "bootstrap", options.model != "extra-trees")
    out_of_bag = bootstrap and KINDS[options.model].is_forest
    if not out_of_bag:
        train, test = rf.train_test_split(train, child(key, 0))
    groups = rf.correlated_groups(train, options.correlation)
    groups = {name: members for name, members in groups.items() if len(members) > 1}
    model = fit_model(options, train)

    total = len(train.schema.features) + len(groups)
    with workers(options) as executor, progress_bar(options, total, "feature") as progress:
        alone, together = (
            rf.permutation_importance(
                model,
                test,
                child(key, 1),
                n_repeats=options.repeats,
                groups=grouping,
                out_of_bag=out_of_bag,
                metric=metric,
                executor=executor,
                progress=progress,
            )
            for grouping in (None, groups)
        )
    impurity = importance_of(model)
    result = {
        "metric": metric,
        "rows": "out of bag" if out_of_bag else "held out",
        "features": [{"name": n, "impurity": impurity.get(n), **asdict(alone[n])} for n in alone],
        "groups": [{"name": n, "members": groups[n], **asdict(together[n])} for n in groups],
    }
    print(as_json(result) if options.json else _in_words(result) + "\n", end="")


def _in_words(result: dict[str, Any]) -> str:
    features, groups = (
        sorted(result[k], key=lambda one: -one["mean"]) for k in ("features", "groups")
    )
    number = {name: str(index) for index, one in enumerate(groups, 1) for name in one["members"]}
    rows = [["Feature", "Shuffled", "Deviation", "Impurity", "Group" * bool(groups)]]
    for one in features:
        impurity = "" if one["impurity"] is None else f"{one['impurity']:.3f}"
        measured = [figure(one["mean"]), figure(one["deviation"]), impurity]
        rows.append([printable(one["name"]), *measured, number.get(one["name"], "")])
    parts = [f"How much worse {result['metric']} gets, on rows {result['rows']}.", aligned(rows)]
    if groups:
        rows = [["Group", "Shuffled", "Deviation", "Size", "Representative"]]
        for one in groups:
            measured = [figure(one["mean"]), figure(one["deviation"]), str(len(one["members"]))]
            rows.append([number[one["name"]], *measured, printable(one["name"])])
        parts += ["Correlated features stand in for each other. Shuffled together:", aligned(rows)]
    return "\n\n".join(parts)
