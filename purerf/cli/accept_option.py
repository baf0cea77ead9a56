"""The option that lets a known kind of finding through."""

from argparse import ArgumentParser, Namespace

from purerf.spec.support.errors import ParameterError


def add_accept_option(parser: ArgumentParser) -> None:
    """--accept."""
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="CODE=REASON",
        help="let findings with this code through; may be repeated",
    )


def accepted(options: Namespace) -> dict[str, str]:
    """The `accept=` argument of a check."""
    for setting in options.accept:
        if "=" not in setting:
            raise ParameterError(f'--accept needs a reason: write --accept "{setting}=why"')
    return dict(setting.split("=", 1) for setting in options.accept)
