"""CatBoost's estimators and JSON models."""

from purerf.backends.backend import Backend, Format, unreadable
from purerf.backends.catboost.reading import LIBRARY, read, read_live

_BINARY = (
    "this is CatBoost's binary format, which purerf does not read; save the model with"
    " model.save_model('model.json', format='json')"
)

BACKEND = Backend(
    LIBRARY,
    "catboost",
    read_live,
    files=(unreadable(lambda content: content.startswith(b"CBM1"), _BINARY),),
    documents=(Format(lambda document: "features_info" in document, read),),
)
