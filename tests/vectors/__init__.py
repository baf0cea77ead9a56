"""The generator of the test vectors. `python -m tests.vectors` writes the file that is shipped.

Each vector has a stable id, and names the mistake that it catches. The tests hold the file to the
literal specification and pin its digest, so neither can drift alone.

    parts            keys, draws, impurities and splits
    models           whole trees and forests, and their predictions
    options          further criteria, limits and constraints
    boosting         quantiles, bins, losses, steps and early stopping
    boosted_models   whole models of both kinds of boosting, and their `fine_points`
    forest_uses      several targets, neighbour weights, isolation forests and a metric
"""

import json

from tests.vectors import boosted_models, boosting, forest_uses, models, options, parts

# It changes only if a vector does. New vectors are added under new groups of ids.
VERSION = 1


def generated() -> str:
    """The document as JSON, with one case on each line."""
    modules = parts, models, options, boosting, boosted_models, forest_uses
    cases = [one._asdict() for module in modules for one in module.vectors()]
    lines = ",\n".join(json.dumps(case, allow_nan=False) for case in cases)
    return f'{{"format": "purerf-vectors", "version": {VERSION}, "cases": [\n{lines}\n]}}\n'
