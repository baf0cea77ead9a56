"""Choose a subcommand, and turn what goes wrong into a message and an exit status."""

import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from inspect import cleandoc

import purerf
from purerf.cli import (
    audit,
    compare,
    conform,
    evaluate,
    fit,
    importance,
    predict,
    report,
    show,
    vectors,
)
from purerf.cli.running import WorkerError
from purerf.spec.errors import InputError

COMMANDS = {
    "fit": fit,
    "predict": predict,
    "show": show,
    "evaluate": evaluate,
    "importance": importance,
    "audit": audit,
    "compare": compare,
    "conform": conform,
    "vectors": vectors,
    "report": report,
}

BAD_INPUT = 2
INTERRUPTED = 130  # As a shell reports SIGINT.
CLOSED_PIPE = 141  # As a shell reports SIGPIPE.


def parser() -> ArgumentParser:
    """Each subcommand's help is the docstring of its module."""
    top = ArgumentParser(prog="purerf", description="Exact trees, forests and boosting.")
    top.add_argument("--version", action="version", version=f"purerf {purerf.__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name, module in COMMANDS.items():
        summary, _, examples = cleandoc(module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        options = parser().parse_args(arguments)
        status: int | None = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except KeyboardInterrupt:
        print("purerf: interrupted", file=sys.stderr)
        return INTERRUPTED
    except UnicodeEncodeError as error:
        return _fail(f"the output cannot be written as {error.encoding}; set PYTHONUTF8=1")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (InputError, WorkerError) as error:
        return _fail(str(error))
    return status or 0


def _fail(message: str) -> int:
    print(f"purerf: error: {message}", file=sys.stderr)
    return BAD_INPUT
