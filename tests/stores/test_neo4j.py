"""Neo4j as a store: the contract, signing in, and faults. Every test here talks to a real server."""

import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from neo4j import GraphDatabase

from personagraph import StoreError, backup_store, check_store, copy_store, sample
from personagraph.stores import open_store
from personagraph.stores.neo4j import database, documents
from tests.helpers import ids, messages, office_talk, snapshot, tastes
from tests.neo4j_server import free_port
from tests.neo4j_server.fixtures import wipe
from tests.release import neo4j_dump
from tests.stores.contract import StoreContract, put_documents

pytestmark = pytest.mark.full


@pytest.fixture
def location(neo4j_uri):
    return neo4j_uri


class TestNeo4j(StoreContract):
    pass


@pytest.mark.real_models
def test_every_result_equals_sqlites(open_graph, location, sample_store):
    graph, file = open_graph(location), open_graph(sample_store)
    graph.ingest(sample.EVENTS)
    graph.add_documents(sample.CATALOGUE)
    assert graph.users() == file.users()
    for user in file.users():
        assert snapshot(graph.user(user)) == snapshot(file.user(user))
    assert graph.ingest(sample.EVENTS).added == 0


@pytest.mark.real_models("nlp", "reader")
def test_application_servers_see_each_others_writes(open_graph, location):
    first, second = open_graph(location).user("ana"), open_graph(location).user("ana")
    first.add("I love sushi.")
    assert tastes(second.preferences()) == {("like", "sushi")}
    second.add("I can't stand sushi any more.")
    assert tastes(first.preferences()) == {("dislike", "sushi")}


def test_several_can_create_the_schema_at_once(location, cypher):
    neo4j_dump.drop_schema(cypher)
    with ThreadPoolExecutor(4) as pool:
        for store in pool.map(open_store, [location] * 4):
            store.close()
    assert cypher("MATCH (s:PgStore) RETURN s.format") == [(database.FORMAT_VERSION,)]
    assert ("pg_event",) in cypher("SHOW UNIQUENESS CONSTRAINTS YIELD name")


@pytest.fixture
def format_1(location, cypher):
    """The store that the release wrote."""
    neo4j_dump.drop_schema(cypher)
    neo4j_dump.load(cypher, Path(neo4j_dump.__file__).with_name("store.neo4j.json"))
    yield location
    neo4j_dump.drop_schema(cypher)


def test_check_backup_and_copy_leave_their_source_in_its_format(format_1, cypher, tmp_path):
    assert check_store(format_1) == []
    backup_store(format_1, tmp_path / "backup.db")
    copy_store(format_1, tmp_path / "copy.db")
    assert cypher("MATCH (s:PgStore) RETURN s.format") == [(1,)]
    with closing(open_store(format_1)) as original:
        for name in ("backup.db", "copy.db"):
            with closing(open_store(tmp_path / name)) as copy:
                assert copy.log(copy.users()) == original.log(original.users()) != []
                assert copy.partition("ana").paths == original.partition("ana").paths


def test_an_interrupted_migration_is_finished_by_the_next_open(format_1, cypher, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "_SET_FORMAT", "no statement")
        with pytest.raises(StoreError, match="Invalid input"):
            open_store(format_1)
    ((format, shared),) = cypher("MATCH (s:PgStore) RETURN s.format, s.version")
    with closing(open_store(format_1)) as store:
        version = store.version("ana")
        assert (format, version.shared) == (1, shared)
        put_documents(store, "new")
        assert store.changed_documents(version) == {"new"}
        assert store.changed_documents(version._replace(shared=shared - 1)) is None
    assert cypher("MATCH (s:PgStore) RETURN s.format") == [(database.FORMAT_VERSION,)]


def test_changed_documents_are_found_by_index(location, neo4j_account):
    open_store(location).close()
    with GraphDatabase.driver(location, auth=neo4j_account[1], telemetry_disabled=True) as driver:
        driver.execute_query("CALL db.awaitIndexes()")
        plan = str(driver.execute_query(f"EXPLAIN {documents._CHANGED}", version=1).summary.plan)
    assert ("NodeIndexSeekByRange" in plan, "Scan" in plan) == (True, False)


def test_other_data_is_left_alone(open_graph, location, cypher):
    cypher("CREATE (:User:Foreign {id: 'ana'})-[:LIKES]->(:Event:Foreign {id: 'm0', user: 'ana'})")
    try:
        graph = open_graph(location)
        graph.ingest(messages("I love tea."))
        cypher("MATCH (u:User:Foreign), (e:PgEvent) CREATE (e)-[:FOLLOWS]->(u)")
        graph.ingest(messages("I love coffee."))
        graph.rebuild()
        cypher("CREATE (:User:Foreign {id: 'ana'})")
        assert [event.text for event in graph.user("ana").events()] == ["I love coffee."]
        links = cypher("MATCH ()-[r]->(n:Foreign) RETURN type(r), properties(n) ORDER BY type(r)")
        assert links == [("FOLLOWS", {"id": "ana"}), ("LIKES", {"id": "m0", "user": "ana"})]
    finally:
        cypher("MATCH (n:Foreign) DETACH DELETE n")


def test_a_newer_format_is_refused(location, cypher):
    cypher("CREATE (:PgStore {id: 1, format: 99})")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        open_store(location)


def test_a_damaged_node_is_reported(open_graph, location, cypher):
    ana = open_graph(location).user("ana")
    ana.add("Hello.")
    cypher("MATCH (e:PgEvent) SET e.kind = 'unheard of'")
    with pytest.raises(StoreError, match="damaged"):
        ana.events()


def test_a_missing_database_is_named(location):
    with pytest.raises(StoreError, match="nowhere"):
        open_store(f"{location}/nowhere")


def test_a_wrong_password_is_refused_and_never_shown(own_server):
    wrong = "".join(["not-", "the-password"])
    with pytest.raises(StoreError, match=r"refused the sign-in.*NEO4J_PASSWORD") as error:
        open_store(own_server.uri, ("neo4j", wrong))
    assert wrong not in "".join(traceback.format_exception(error.value))


def test_no_password_says_how_to_give_one(own_server, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    with pytest.raises(StoreError, match="NEO4J_PASSWORD"):
        open_store(own_server.uri)


@pytest.mark.parametrize("scheme", ["neo4j", "bolt"])
def test_a_dead_server_is_named(scheme):
    address = f"{scheme}://127.0.0.1:{free_port()}"
    with pytest.raises(StoreError, match=f"{address}: the server cannot be reached"):
        open_store(address)


def test_an_import_outlasts_a_crash_and_a_longer_outage_loses_nothing(open_graph, own_server, monkeypatch):
    events = messages(*office_talk(500), *office_talk(500))
    monkeypatch.setattr(database, "RETRY_SECONDS", 180)
    patient = open_graph(own_server.uri, auth=own_server.auth)
    monkeypatch.setattr(database, "RETRY_SECONDS", 0.5)
    impatient = open_graph(own_server.uri, auth=own_server.auth)
    monkeypatch.setattr("personagraph.progress.REFRESH_SECONDS", 0)

    def crash(stage, done, total):
        if stage == "Building graphs" and done:
            own_server.kill()

    with pytest.raises(StoreError, match=r"cannot be reached.*run again"):
        impatient.ingest(events, progress=crash)
    restart = threading.Thread(target=own_server.start)
    restart.start()
    try:
        report = patient.ingest(events)
        assert (report.unchanged, report.added) == (256, 744)
        assert ids(impatient.user("ana").events()) == [event["id"] for event in events]
    finally:
        restart.join()
        wipe(own_server.uri, own_server.auth)


def test_a_transaction_that_meets_a_deleted_node_is_repeated(neo4j_uri):
    deleted = "CREATE (n {x: 1}) DELETE n RETURN n.x"
    with closing(open_store(neo4j_uri)) as store:
        queries = iter([deleted, "RETURN 7"])
        assert store._database.transact(lambda tx: tx.run(next(queries)).value()) == [7]
        with pytest.raises(StoreError, match="deleted"):
            store._database.column(deleted)
