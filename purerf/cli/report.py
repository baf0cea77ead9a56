"""Write one HTML page about a table, or a page to learn from. It works offline.

examples:
  purerf report penguins.csv --target species -o report.html
  purerf report --playground -o playground.html
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import purerf as rf
from purerf.cli.inputs import add_training_options, table_path, tell, training_data
from purerf.cli.outputs import check_output, emit
from purerf.cli.running import add_running_options, progress_bar, workers


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="PAGE", help="default: report.html or playground.html"
    )
    parser.add_argument("--playground", action="store_true", help="write the teaching page")
    add_training_options(parser)
    add_running_options(parser, with_json=False)


def run(options: Namespace) -> None:
    from purerf.charts.pages import playground, report  # They need the `charts` extra.

    options.output = options.output or ("playground.html" if options.playground else "report.html")
    check_output(options)
    key = rf.Key(options.seed)
    if options.playground:
        if options.file or options.example:
            raise rf.ParameterError("--playground draws its own points, so it takes no table")
        with progress_bar(options, playground.STEPS, "picture") as progress:
            page = playground.playground(key, progress)
    else:
        data = training_data(options)
        source = "standard input" if options.file == "-" else Path(table_path(options)).name
        with (
            workers(options) as executor,
            progress_bar(options, len(report.SECTIONS), "section") as progress,
        ):
            page = report.report(data, key, source, executor=executor, progress=progress)
    emit(options, page)
    tell([f"Wrote {options.output}."])
