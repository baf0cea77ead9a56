"""XGBoost's boosters, estimators and model files."""

import re

from purerf.backends.backend import Backend, Format, unreadable
from purerf.backends.xgboost.profiles import PROFILES
from purerf.backends.xgboost.reading import LIBRARY, read, read_live, read_ubjson
from purerf.backends.xgboost.replay import replay_of
from purerf.backends.xgboost.ubjson import is_ubjson

_SAVE = "save the model with model.save_model('model.json')"
_DUMP = f"this is XGBoost's dump of its trees, which lacks the objective and base score; {_SAVE}"
_OLD = f"this is XGBoost's old binary format; load it with XGBoost 1.6 to 3.0, and {_SAVE}"


def _is_text_dump(content: bytes) -> bool:
    return re.match(rb"booster\[0\]:|0:\[|0:leaf=", content) is not None


def _is_dump(document: object) -> bool:
    """A dump lists the trees. `get_dump` gives each one as text."""
    first = document[0] if isinstance(document, list) and document else None
    if isinstance(first, str):
        return re.match(r'0:\[|0:leaf=|\s*{ "nodeid"', first) is not None
    return isinstance(first, dict) and "nodeid" in first


BACKEND = Backend(
    LIBRARY,
    "xgboost",
    read_live,
    files=(
        Format(is_ubjson, read_ubjson),
        unreadable(_is_text_dump, _DUMP),
        unreadable(lambda content: content.startswith(b"binf"), _OLD),
    ),
    documents=(unreadable(_is_dump, _DUMP), Format(lambda document: "learner" in document, read)),
    keywords=("missing",),
    profiles=PROFILES,
    replay=replay_of,
)
