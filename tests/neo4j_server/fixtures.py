"""The fixtures of tests that use Neo4j, and the hook that sends those tests to one xdist worker."""

import os

import pytest
from neo4j import GraphDatabase

from personagraph.stores.neo4j.address import credentials
from tests.neo4j_server import Server

HAS_PG_LABEL = "any(label IN labels(n) WHERE label =~ 'Pg[A-Z].*')"
# One group for both, since a test may need Neo4j and Dask together.
SERVER_FIXTURES = {"own_server", "neo4j_account", "dask_client"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist=loadgroup`, tests that need a server share one worker, so that each server starts once.

    A test that requests its fixture only while running is recognised by its parameter "neo4j".
    """
    for item in items:
        parameters = item.callspec.id.split("-") if hasattr(item, "callspec") else ()
        if SERVER_FIXTURES.intersection(getattr(item, "fixturenames", ())) or "neo4j" in parameters:
            item.add_marker(pytest.mark.xdist_group("servers"))


@pytest.fixture(scope="session")
def own_server(tmp_path_factory):
    """A server of the test run's own, which tests may kill."""
    with Server(tmp_path_factory.mktemp("neo4j"), "made-up-password") as server:
        yield server


@pytest.fixture(scope="session")
def neo4j_account(request):
    """The server that NEO4J_URI names, or else our own."""
    if not (uri := os.environ.get("NEO4J_URI")):
        server = request.getfixturevalue("own_server")
        return server.uri, server.auth
    if run_cypher(uri, credentials(None), "MATCH (n:PgUser|PgDocument) RETURN 1 LIMIT 1"):
        raise RuntimeError("NEO4J_URI names a database with a store in it, which the tests would delete.")
    return uri, credentials(None)


@pytest.fixture
def neo4j_uri(neo4j_account, monkeypatch):
    """The address of an empty store. The environment holds its credentials."""
    uri, auth = neo4j_account
    for name, value in zip(("NEO4J_USERNAME", "NEO4J_PASSWORD"), auth or (), strict=False):
        monkeypatch.setenv(name, value)
    yield uri
    wipe(uri, auth)


@pytest.fixture
def cypher(neo4j_uri, neo4j_account):
    """Runs a statement as another program would, and gives the rows as tuples."""
    return lambda query, **parameters: run_cypher(*neo4j_account, query, **parameters)


def run_cypher(uri, auth, query, **parameters):
    with GraphDatabase.driver(uri, auth=auth, telemetry_disabled=True, notifications_min_severity="OFF") as d:
        return list(map(tuple, d.execute_query(query, parameters).records))


def wipe(uri, auth):
    run_cypher(uri, auth, f"MATCH (n) WHERE {HAS_PG_LABEL} DETACH DELETE n")
