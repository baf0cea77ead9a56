"""scikit-learn's fitted estimators."""

from purerf.backends.backend import Backend
from purerf.backends.scikit_learn.estimators import LIBRARY
from purerf.backends.scikit_learn.profiles import HISTOGRAM, PROFILES
from purerf.backends.scikit_learn.reading import read
from purerf.backends.scikit_learn.replay import replay_of

BACKEND = Backend(
    LIBRARY,
    "sklearn",
    read,
    profiles=PROFILES,
    replay=replay_of,
    method_profiles={"newton": HISTOGRAM},
)
