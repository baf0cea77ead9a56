"""What the command says when its arguments are wrong."""

from argparse import ArgumentParser
from collections.abc import Sequence

# scikit-learn's names for options that have other names here.
OTHER_NAMES = {"--random-state": "--seed", "--n-jobs": "--jobs"}


def short_usage(parser: ArgumentParser) -> str:
    """One line. argparse would list every option before each error."""
    positional = [action for action in parser._actions if not action.option_strings]
    names = [f"[{one.metavar}]" if one.nargs in ("?", "*") else one.metavar for one in positional]
    return " ".join(["%(prog)s [options]", *map(str, names)])


def unrecognised(parser: ArgumentParser, words: Sequence[str]) -> str:
    """The message about words that a subcommand does not take."""
    from difflib import get_close_matches  # Only a mistake should pay for this import.

    options = [name for action in parser._actions for name in action.option_strings]
    given = words[0].partition("=")[0].replace("_", "-")
    advice = "--help lists the options."
    if given.startswith("-"):
        if nearest := get_close_matches(OTHER_NAMES.get(given, given), options, 1, 0.7):
            advice = f"Did you mean {nearest[0]}?"
    elif "--quantiles" in options:
        advice = "Levels go between commas, as in --quantiles 0.05,0.95."
    elif "--target" in options:
        advice = f"If that is the column to predict, write --target {words[0]}."
    return f"unrecognized arguments: {' '.join(words)}. {advice}"
