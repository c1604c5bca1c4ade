import pytest

from tests.cost.lines import Chat


@pytest.fixture
def chat(profile):
    return Chat(profile)
