"""Test vectors: cases with their right answers, for a backend that wants no Python in its tests.

Each has a stable id, and names the mistake that it catches. The answers are computed here.
The tests hold them to the literal specification and pin their digest, so neither can drift alone.

    parts            keys, draws, impurities and splits
    models           whole trees and forests, and their predictions
    options          further criteria, limits and constraints
    boosting         quantiles, bins, losses, steps and early stopping
    boosted_models   whole models of both kinds of boosting, and their `fine_points`
"""

import json

from purerf.check.cases import boosted_models, boosting, models, options, parts
from purerf.files.models.strict_json import Document

# It changes only if a vector does. New vectors are added under new groups of ids.
VERSION = 1


def vectors() -> Document:
    """The whole document, ready for `json.dumps`.

    >>> from purerf import check
    >>> check.vectors()["cases"][0]["id"]
    'key/seed'
    """
    modules = parts, models, options, boosting, boosted_models
    cases = [one._asdict() for module in modules for one in module.vectors()]
    document = {"format": "purerf-vectors", "version": VERSION, "cases": cases}
    plain: Document = json.loads(json.dumps(document))
    return plain
