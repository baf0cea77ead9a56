"""Write the test vectors: cases with their right answers, as JSON.

examples:
  purerf vectors -o vectors.json
"""

import json
from argparse import ArgumentParser, Namespace

from purerf.cli.outputs import check_output, emit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")


def run(options: Namespace) -> None:
    from purerf.check import vectors  # Only this command needs to load it.

    check_output(options)
    document = vectors()
    cases = ",\n".join(json.dumps(case, allow_nan=False) for case in document.pop("cases"))
    emit(options, f'{json.dumps(document)[:-1]}, "cases": [\n{cases}\n]}}\n')
