"""LightGBM's boosters, estimators and model files."""

import re

from purerf.backends.backend import TABLE, Backend, Format, unreadable
from purerf.backends.lightgbm.profiles import PROFILES
from purerf.backends.lightgbm.reading import LIBRARY, read, read_live
from purerf.backends.lightgbm.replay import replay_of

_DUMP = (
    "this is the output of LightGBM's dump_model(), which LightGBM itself cannot load; save the"
    " model with booster.save_model('model.txt')"
)


def _is_text_model(content: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*tree\s", content) is not None


BACKEND = Backend(
    LIBRARY,
    "lightgbm",
    read_live,
    files=(Format(_is_text_model, read),),
    documents=(unreadable(lambda document: "tree_info" in document, _DUMP),),
    keywords=("category_columns", TABLE),
    profiles=PROFILES,
    replay=replay_of,
)
