"""Importing this says what to install, before Altair's own import can fail."""

from importlib.util import find_spec

from purerf.spec.support.errors import UnsupportedError


class MissingExtraError(UnsupportedError, ImportError):
    """Altair or vl-convert is not installed."""


if not (find_spec("altair") and find_spec("vl_convert")):
    raise MissingExtraError("charts need the `charts` extra: pip install altair vl-convert-python")
