"""Write the test vectors: cases with their right answers, as JSON.

examples:
  purerf vectors -o vectors.json
"""

from argparse import ArgumentParser, Namespace

from purerf.cli.outputs import check_output, emit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")


def run(options: Namespace) -> None:
    from purerf.check.vector_file import PATH  # Only the commands that judge need to load it.

    check_output(options)
    emit(options, PATH.read_text(encoding="utf-8"))
