import pytest

from personagraph import PersonaGraph


@pytest.fixture(scope="session")
def ana(sample_store, models):
    """The sample's main user, loaded once for all of these tests. Only for reading."""
    with PersonaGraph(sample_store, **models) as graph:
        yield graph.user("ana")
