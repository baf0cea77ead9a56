"""How scikit-learn's training parameters map onto purerf's."""

from typing import Any

from purerf.api.imported import with_settings
from purerf.backends.backend import Given
from purerf.spec.model import Model


def with_training(model: Model, kind: str, estimator: Any, given: Given) -> Model:
    """Record how the model was trained."""
    return with_settings(model, {"refused": "scikit-learn's parameters", **given})
