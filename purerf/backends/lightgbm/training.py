"""How LightGBM's training parameters map onto purerf's."""

from typing import Any

from purerf.api.imported import with_settings
from purerf.backends.backend import Given
from purerf.spec.model import Model


def with_training(model: Model, text: Any, live: Any, given: Given) -> Model:
    """Record how the model was trained."""
    return with_settings(model, {"refused": "LightGBM's parameters", **given})
