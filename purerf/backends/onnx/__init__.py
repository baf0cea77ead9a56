"""ONNX tree ensembles."""

from purerf.backends.backend import Backend, Format
from purerf.backends.onnx.reading import LIBRARY, read


def _is_onnx(content: bytes) -> bool:
    """A model begins with its first field, which is the version of the format."""
    return content.startswith(b"\x08")


BACKEND = Backend(LIBRARY, "onnx", read, files=(Format(_is_onnx, read),), keywords=("n_features",))
