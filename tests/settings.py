"""Settings for the tests and the doctests alike, which is why this is a plugin."""

import os

from hypothesis import HealthCheck, Phase, settings

patient = settings(deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("explore", patient, derandomize=False)
settings.register_profile("repeatable", patient, derandomize=True, database=None)
settings.register_profile("thorough", patient, derandomize=False, max_examples=3000)
settings.register_profile(
    "mutation", patient, derandomize=True, max_examples=12, phases=[Phase.generate], database=None
)
settings.load_profile("repeatable" if os.environ.get("CI") else "explore")
