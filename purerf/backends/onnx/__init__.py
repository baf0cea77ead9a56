"""ONNX tree ensembles."""

from purerf.backends.backend import Backend, Format
from purerf.backends.onnx.reading import LIBRARY, read

BACKEND = Backend(
    LIBRARY, "onnx", read, files=Format(lambda content: content.startswith(b"\x08"), read)
)
