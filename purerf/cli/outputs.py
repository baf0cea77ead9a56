"""Where results go, and in what form."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from math import isfinite
from pathlib import Path

from purerf.analysis.scores import METRICS
from purerf.files.atomic import write_atomically
from purerf.spec.errors import ParameterError

FAULT = 1  # The exit status when a check finds one.
EXIT_STATUS = {"passed": 0, "failed": FAULT, "inconclusive": 3}


def add_metric_option(parser: ArgumentParser) -> None:
    """--metric."""
    metrics = [metric for suitable in METRICS.values() for metric in suitable]
    parser.add_argument("--metric", choices=metrics, help="default: accuracy or mean_squared_error")


def check_output(options: Namespace, *inputs: str) -> None:
    """Find out before the work, and not after it, that its result has nowhere to go."""
    if options.output is None:
        return
    path = Path(options.output)
    if path.is_dir():
        raise ParameterError(f"cannot write {path}: it is a folder")
    if not path.exists() and not os.access(path.resolve().parent, os.W_OK):
        raise ParameterError(f"cannot write {path}: its folder is missing or read-only")
    if path.is_file() and any(map(path.samefile, inputs)):
        raise ParameterError(f"cannot write {path}: it is also an input")


def emit(options: Namespace, text: str) -> None:
    """Write a result to `--output`, or else to standard output."""
    if options.output is None:
        sys.stdout.write(text)
    else:
        write_atomically(options.output, text)


def as_json(result: object) -> str:
    """Strict JSON, in which a number that is not finite is written as text."""
    return json.dumps(_finite(result), indent=2, allow_nan=False) + "\n"


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return json.dumps(value) if isinstance(value, float) and not isfinite(value) else value
