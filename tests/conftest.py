import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import client as real_client
from tests.support.profile import Profile

settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    """Every test gets its own user, and cannot see the real one."""
    user = Profile(tmp_path)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "MODEL_SWITCHER", "TYPESAFE_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, user.env[name])
    return user


@pytest.fixture
def installed(profile):
    profile.install()
    return profile


@pytest.fixture
def client(profile):
    """The real Claude Code client for this user, talking to a mock API on loopback."""
    with real_client.Client(profile) as running:
        yield running
