"""What a run of one library prints: a line of JSON with an outcome for each law or model."""

import json
from typing import NamedTuple

PREDICTIONS, SHAP_VALUES = "predictions", "SHAP values"


class Outcome(NamedTuple):
    family: str
    status: str
    failures: list[str]
    """The names by which a fault explains it."""


def print_outcomes(outcomes):
    print(json.dumps(list(outcomes)))


def outcomes_in(output):
    """A library may have printed other lines before."""
    return [Outcome(*one) for one in json.loads(output.splitlines()[-1])]
