"""LightGBM's boosters, estimators and model files."""

from codecs import BOM_UTF8

from purerf.backends.backend import Backend, Format
from purerf.backends.lightgbm.profiles import PROFILES
from purerf.backends.lightgbm.reading import LIBRARY, read, read_live

BACKEND = Backend(
    LIBRARY,
    "lightgbm",
    read_live,
    files=Format(
        lambda content: content.removeprefix(BOM_UTF8).lstrip().startswith(b"tree"),
        lambda content, given: read(content.decode("utf-8-sig", "replace"), given),
    ),
    profiles=PROFILES,
)
