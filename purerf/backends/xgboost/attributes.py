"""What an estimator records about itself in the `attributes` of a file that it saves.

Every release records the kind of estimator. Those before 2.0 also record its parameters.
"""

import json
from typing import Any

from purerf.files.models.strict_json import Document


def saved_estimator(learner: Any) -> Document | None:
    """The estimator's fields, or None if a bare booster saved the file."""
    text = learner.get("attributes", {}).get("scikit_learn")
    return None if text is None else {**json.loads(text)}


def saved_parameters(learner: Any) -> Document:
    """The estimator's parameters, with None for a default. Empty if the file has none."""
    saved = saved_estimator(learner) or {}
    if "max_depth" not in saved:
        return {}
    parameters = saved | (saved.get("kwargs") or {})
    if parameters.get("tree_method") in (None, "auto"):  # A later release may have saved it again.
        parameters["tree_method"] = "exact"
    return parameters
