"""Read the models of other libraries, exactly. No library of theirs is imported but `onnx`.

Each library has one module, with its reader and its conventions as `Profile`s.
"""

from purerf.backends.loading import load
from purerf.backends.model import Imported, raw_scores
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile

__all__ = ["DOUBLE_PRECISION", "TEXTBOOK", "Imported", "Profile", "load", "raw_scores"]
