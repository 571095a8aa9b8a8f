"""Forgetting in Neo4j goes in small transactions, and one that is cut short is finished later."""

import pytest

from personagraph import StoreError, check_store
from personagraph.stores.neo4j import erasing
from personagraph.stores.neo4j.database import Database
from tests.helpers import day, ids, messages, office_talk

pytestmark = pytest.mark.full

EVENTS = "MATCH (n:PgEvent {user: 'ana'}) RETURN count(n)"
TRACES = "MATCH (n) WHERE n.user = 'ana' OR n.id = 'ana' OR n:PgErasing RETURN count(n)"


@pytest.fixture
def graph(open_graph, neo4j_uri, monkeypatch):
    monkeypatch.setattr(erasing, "EVENTS_PER_BATCH", 10)
    monkeypatch.setattr(erasing, "RECORDS_PER_BATCH", 100)
    graph = open_graph(neo4j_uri)
    graph.ingest([*messages(*office_talk(45)), *messages("Hello", user="ben")])
    graph.user("ana").search("login")
    return graph


def cut_short(forget, cypher, monkeypatch):
    """Lose the connection once the first events are gone."""
    transact = Database.transact

    def fail_midway(database, work):
        if cypher(EVENTS) != [(45,)]:
            raise StoreError("The connection was lost.")
        return transact(database, work)

    with monkeypatch.context() as patch:
        patch.setattr(Database, "transact", fail_midway)
        with pytest.raises(StoreError, match="lost"):
            forget()
    assert cypher(EVENTS) == [(35,)]


@pytest.mark.parametrize("finish", ["open", "forget"])
def test_forgetting_a_user_is_resumed(graph, open_graph, neo4j_uri, cypher, monkeypatch, finish):
    cut_short(lambda: graph.forget_user("ana"), cypher, monkeypatch)
    open_graph(neo4j_uri) if finish == "open" else graph.forget_user("ana")
    assert (cypher(TRACES), graph.users(), check_store(neo4j_uri)) == ([(0,)], ["ben"], [])


def test_so_is_forgetting_events_and_what_is_written_meanwhile_stays(
    graph, open_graph, neo4j_uri, cypher, monkeypatch
):
    ana = graph.user("ana")
    cut_short(lambda: ana.forget(before=day(40)), cypher, monkeypatch)
    ana.add("Written since.", id="m9", time=day(50))
    open_graph(neo4j_uri)
    assert ids(ana.events()) == ["m40", "m41", "m42", "m43", "m44", "m9"]
    assert graph.ingest(messages(*office_talk(9))).added == 0
    assert check_store(neo4j_uri) == []
