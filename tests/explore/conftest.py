import pytest

from tests.helpers import HOSTILE


@pytest.fixture
def mallory(graph):
    """A user whose id, and every field of whose events, is markup of some kind."""
    user = graph.user(HOSTILE[0])
    for text in HOSTILE:
        user.add(f"I love {text}", session=text, speaker=text)
        user.add(title=text, tags=[text], kind="like", id=text)
    return user
