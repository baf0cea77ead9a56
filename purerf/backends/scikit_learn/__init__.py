"""scikit-learn's fitted estimators."""

from purerf.backends.backend import Backend
from purerf.backends.scikit_learn.profiles import PROFILES
from purerf.backends.scikit_learn.reading import LIBRARY, read

BACKEND = Backend(LIBRARY, "sklearn", read, profiles=PROFILES)
