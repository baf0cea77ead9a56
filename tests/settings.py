"""Settings for the tests and the doctests alike, which is why this is a plugin."""

import os
import pkgutil
from importlib import import_module

import pytest
from hypothesis import HealthCheck, Phase, settings

import purerf.spec

patient = settings(deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("explore", patient, derandomize=False)
settings.register_profile("repeatable", patient, derandomize=True, database=None)
settings.register_profile("thorough", patient, derandomize=False, max_examples=3000)
settings.register_profile(
    "mutation", patient, derandomize=True, max_examples=12, phases=[Phase.generate], database=None
)
settings.load_profile("repeatable" if os.environ.get("CI") else "explore")


@pytest.fixture(autouse=True, scope="session")
def _names_for_examples(doctest_namespace):
    """An example may use any name that the specification defines, and `rf` for purerf."""
    doctest_namespace["rf"] = purerf
    for module in pkgutil.iter_modules(purerf.spec.__path__):
        names = vars(import_module(f"purerf.spec.{module.name}"))
        doctest_namespace.update({name: names[name] for name in names if name[0] != "_"})
