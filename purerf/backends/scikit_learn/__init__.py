"""scikit-learn's fitted estimators."""

from purerf.backends.backend import Backend
from purerf.backends.scikit_learn.estimators import LIBRARY
from purerf.backends.scikit_learn.planning import plan_of
from purerf.backends.scikit_learn.profiles import HISTOGRAM, PROFILES
from purerf.backends.scikit_learn.reading import read

BACKEND = Backend(
    LIBRARY, "sklearn", read, profiles=PROFILES, plan=plan_of, method_profiles={"newton": HISTOGRAM}
)
