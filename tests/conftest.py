import pytest
from hypothesis import HealthCheck, settings

from pipeline_planner._source import workers

pytest_plugins = ["tests.sample_build"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keeps the tests away from the user's cache, state and git configuration."""
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLANNER_CACHE_DIR", str(home / "cache"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "NO_COLOR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def second_core(monkeypatch):
    """Forks as on a machine with two cores, whatever this one has and whatever threads the test runner keeps."""
    monkeypatch.setattr(workers, "_workers", lambda: 2)
