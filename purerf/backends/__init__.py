"""Read the models of other libraries, exactly. No library of theirs is imported but `onnx`.

Each library has a folder, and a `Backend` record that lists its readers and its conventions.
"""

from purerf.api.predict import raw_scores
from purerf.backends.loading import load
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile

__all__ = ["DOUBLE_PRECISION", "TEXTBOOK", "Profile", "load", "raw_scores"]
