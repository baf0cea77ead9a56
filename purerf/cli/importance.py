"""Measure which features a model needs, by shuffling them on rows that it never saw.

examples:
  purerf importance --example
  purerf importance houses.csv --target price --model boosting --repeats 20 --jobs 2
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence

from attrs import asdict

import purerf as rf
from purerf.analysis.scores import metric_for
from purerf.analysis.spread import Spread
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
    add("--correlation", type=float, default=0.8, metavar="X", help="joins a group (default: 0.8)")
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
    rows = "out of bag" if out_of_bag else "held out"
    if options.json:
        features = [{"name": n, "impurity": impurity.get(n), **asdict(alone[n])} for n in alone]
        grouped = [{"name": n, "members": groups[n], **asdict(together[n])} for n in groups]
        result = {"metric": metric, "rows": rows, "features": features, "groups": grouped}
        print(as_json(result), end="")
        return
    print(f"How much worse {metric} gets, on rows {rows}.\n")
    ranked = [groups[name] for name in _ranked(together)]
    print(_feature_table(alone, impurity, ranked))
    if groups:
        print("\nCorrelated features stand in for each other. Shuffled together:\n")
        print(_group_table(together, groups))


def _ranked(spreads: Mapping[str, Spread]) -> list[str]:
    return sorted(spreads, key=lambda name: -spreads[name].mean)


def _feature_table(
    spreads: Mapping[str, Spread], impurity: Mapping[str, float], groups: Sequence[Sequence[str]]
) -> str:
    group_of = {name: str(number) for number, group in enumerate(groups, 1) for name in group}
    rows = [["Feature", "Shuffled", "Deviation", "Impurity", "Group" if groups else ""]]
    for name in _ranked(spreads):
        measured = [figure(spreads[name].mean), figure(spreads[name].deviation)]
        by_impurity = f"{impurity[name]:.3f}" if name in impurity else ""
        rows.append([printable(name), *measured, by_impurity, group_of.get(name, "")])
    return aligned(rows)


def _group_table(spreads: Mapping[str, Spread], groups: Mapping[str, Sequence[str]]) -> str:
    rows = [["Group", "Shuffled", "Deviation", "Size", "Representative"]]
    for number, name in enumerate(_ranked(spreads), 1):
        measured = [figure(spreads[name].mean), figure(spreads[name].deviation)]
        rows.append([str(number), *measured, str(len(groups[name])), printable(name)])
    return aligned(rows)
