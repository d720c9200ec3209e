import os
import time

import pytest

from tests.github.server import REPOSITORY, TOKEN, FakeGitHub


@pytest.fixture
def github(monkeypatch):
    """The only GitHub that the planner can find. Each request that it gets must fit GitHub's OpenAPI description."""
    server = FakeGitHub(head="b" * 40)
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "GITHUB_EVENT_PATH"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", REPOSITORY)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    yield server
    server.close()
    assert server.violations == []


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the planner would have slept."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked
