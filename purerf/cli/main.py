"""Choose a subcommand, and turn what goes wrong into a message and an exit status."""

import atexit
import gc
import signal
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from inspect import cleandoc
from traceback import format_exception
from types import ModuleType

import purerf
from purerf.cli.streams import prepare_streams, settle
from purerf.cli.usage import short_usage, unrecognised
from purerf.spec.support.errors import InputError

# Each is a module of this package, which is imported only if it is needed.
COMMANDS = (
    *("fit", "predict", "show", "evaluate", "importance", "explain", "outliers"),
    *("audit", "compare", "monotone", "bounds", "conform", "vectors", "report"),
)

ERROR = 2
INTERRUPTED = 130  # As a shell reports SIGINT.
CLOSED_PIPE = 141  # As a shell reports SIGPIPE.
TERMINATED = 143  # As a shell reports SIGTERM.


def parser(names: Sequence[str] = COMMANDS) -> ArgumentParser:
    """Each subcommand's help is the docstring of its module."""
    top = ArgumentParser(prog="purerf", description="Exact trees, forests and boosting.")
    top.add_argument("--version", action="version", version=f"purerf {purerf.__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name in names:
        module = _module_of(name)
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
        command.usage = short_usage(command)
        command.set_defaults(run=module.run, parser=command)
    return top


def _module_of(command: str) -> ModuleType:
    return import_module(f"purerf.cli.{command}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    prepare_streams()
    atexit.register(gc.freeze)  # Python would otherwise search every object for cycles as it exits.
    try:
        with _stopping_on_sigterm(), _rare_garbage_collection():
            return _run(arguments)
    except BrokenPipeError:
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except Terminated:
        return _fail("terminated", TERMINATED)
    except Exception as error:  # Python's own status would be 1, which means that a check failed.
        return _fail(f"error: {_message(error)}", ERROR)
    finally:
        settle(sys.stdout)
        settle(sys.stderr)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        options = _parsed(list(sys.argv[1:] if arguments is None else arguments))
        return options.run(options) or 0
    finally:
        sys.stdout.flush()


def _parsed(words: list[str]) -> Namespace:
    """argparse drops `--`, and then could not tell a program from a file."""
    named = [word for word in words[:1] if word in COMMANDS]
    takes_a_program = named and hasattr(_module_of(named[0]), "TAKES_A_PROGRAM")
    end = words.index("--") if takes_a_program and "--" in words else len(words)
    needed = named if named or words == ["--version"] else COMMANDS
    options, others = parser(needed).parse_known_args(words[:end])
    command = vars(options).pop("parser")  # The options may be sent to workers.
    if others:
        command.error(unrecognised(command, others))
    if takes_a_program:
        options.program = words[end + 1 :]
    return options


class Terminated(BaseException):
    """SIGTERM arrived. As an exception it ends the workers and removes unfinished files."""


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise Terminated

    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread can handle signals.
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, stop))
        yield


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Tables and trees have no cycles, so searching them for cycles only takes time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _message(error: Exception) -> str:
    match error:
        case InputError():
            return str(error)
        case MemoryError():
            error.__traceback__ = None  # This frees what the failed work was holding.
            return "out of memory"
        case UnicodeEncodeError():
            return f"the output cannot be written as {error.encoding}; set PYTHONUTF8=1"
        case OSError():
            reason = error.strerror or str(error)
            return f"{error.filename}: {reason}" if error.filename else reason
    return "this is a bug in purerf.\n" + "".join(format_exception(error)).rstrip()


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        print(f"purerf: {message}", file=sys.stderr)
    return status
