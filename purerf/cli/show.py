"""Print one tree of a model, as rules or as a Graphviz graph.

examples:
  purerf show model.json --max-depth 3
  purerf show model.json --tree 7 --dot | dot -Tsvg > tree.svg
"""

from argparse import ArgumentParser, Namespace

import purerf as rf
from purerf.cli.inputs import add_model_options, model_from, tell
from purerf.cli.outputs import check_output, emit


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--tree", type=int, default=0, metavar="N", help="which tree, from 0")
    parser.add_argument("--max-depth", type=int, metavar="N", help="show only the top levels")
    parser.add_argument("--dot", action="store_true", help="write Graphviz DOT")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")


def run(options: Namespace) -> None:
    check_output(options)
    model = model_from(options)
    render = rf.to_dot if options.dot else rf.to_text
    text = render(model, tree=options.tree, max_depth=options.max_depth)
    if len(model.trees) > 1:
        last = len(model.trees) - 1
        tell([f"Tree {options.tree} of trees 0 to {last}. Choose another with --tree."])
    if model.trees_per_round == len(model.schema.labels) > 1:
        label = model.schema.labels[options.tree % model.trees_per_round]
        tell([f"Its leaves add to the score of {label!r}."])
    emit(options, text + "\n")
