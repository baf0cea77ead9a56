"""XGBoost's boosters, estimators and model files."""

from purerf.backends.backend import Backend, Format
from purerf.backends.xgboost.profiles import PROFILES
from purerf.backends.xgboost.reading import LIBRARY, read, read_live

BACKEND = Backend(
    LIBRARY,
    "xgboost",
    read_live,
    documents=Format(lambda document: "learner" in document, read),
    profiles=PROFILES,
)
