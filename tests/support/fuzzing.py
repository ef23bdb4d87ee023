"""Settings for the property tests of our own parsers. FUZZ_SCALE=50 tries fifty times the examples."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    return settings(
        derandomize=True,
        deadline=None,
        max_examples=examples * int(os.environ.get("FUZZ_SCALE", "1")),
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )
