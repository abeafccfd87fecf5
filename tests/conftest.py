import pytest
from hypothesis import HealthCheck, settings

from evalcore import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "test.duckdb") as opened:
        yield opened
