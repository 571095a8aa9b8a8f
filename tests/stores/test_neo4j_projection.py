"""What people see who query Neo4j themselves."""

import pytest

from personagraph import copy_store, sample
from personagraph.cli import main
from personagraph.stores.neo4j.queries import named_queries
from tests.helpers import messages, snapshot

pytestmark = [pytest.mark.full, pytest.mark.real_models("nlp", "reader")]
QUERIES = named_queries()


@pytest.fixture
def graph(open_graph, neo4j_uri):
    return open_graph(neo4j_uri)


def whole_graph(cypher):
    """The derived nodes, and all relationships."""
    nodes = cypher("MATCH (n:PgDerived) RETURN properties(n) ORDER BY n.key")
    links = "MATCH (a)-[r]->(b) RETURN coalesce(a.key, a.id), type(r), r.rank, coalesce(b.key, b.id, b.quote)"
    return nodes, sorted(cypher(links), key=str)


@pytest.mark.real_models
def test_the_demo_runs_and_the_named_queries_agree_with_the_api(graph, neo4j_uri, cypher, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["demo", "--store", neo4j_uri])
    assert "Must avoid: peanuts" in capsys.readouterr().out
    ana, untested = graph.user("ana"), set(QUERIES)

    def ask(name, **parameters):
        untested.discard(name)
        return cypher(QUERIES[name], user="ana", **parameters)

    assert ask("tastes") == [(p.target, p.polarity, p.strength, p.constraint) for p in ana.preferences()]
    best = max(ana.preferences(), key=lambda preference: len(preference.evidence))
    assert tuple(row[0] for row in ask("evidence", target=best.target.upper())) == best.evidence
    ended = {p.target for p in ana.preferences(history=True) if p.until}
    assert {row[0] for row in ask("changes")} == ended != set()
    assert sorted(ask("themes")) == sorted(
        (c.id, c.title, len(c.events), c.summary) for c in ana.communities()
    )
    for community in (ana.communities()[0], ana.communities(1)[0]):
        assert tuple(row[0] for row in ask("members", community=community.id)) == community.events
    shared = ask("shared", first="observatory", second="tomas")
    assert {kind for kind, _ in shared} >= {"event", "community"}
    assert all("Tomas" in name for kind, name in shared if kind == "event")
    assert not untested


def test_an_import_makes_a_property_graph(graph, cypher):
    graph.ingest(
        messages(
            {"text": "I live in Porto.", "session": "s"},
            {"text": "I love tea.", "session": "s"},
            {"kind": "like", "item": "d1"},
        )
    )
    graph.add_documents([{"id": "d1", "title": "Dune", "tags": ["Novels"]}])
    for pattern in [
        "(:PgUser {id: 'ana'})-[:DID]->(:PgEvent {text: 'I love tea.'})-[:FOLLOWS]->(:PgEvent {id: 'm0'})",
        "(:PgEvent {id: 'm1', time: datetime('2024-01-02T00:00Z')})-[:IN_SESSION]->(:PgSession {id: 's'})",
        "(:PgEvent {id: 'm1'})-[:STATES]->(:PgSignal {quote: 'I love tea.'})",
        "(:PgUser)-[:LIKES]->(:PgPreference)-[:ABOUT]->(:PgEntity {name: 'tea'})<-[:MENTIONS]-(:PgEvent)",
        "(:PgUser)-[:HAS_FACT]->(:PgFact {relation: 'lives_in'})-[:ABOUT]->(:PgEntity {name: 'Porto'})",
        "(:PgUser)-[:FACT {relation: 'lives_in', ended: false}]->(:PgEntity {name: 'Porto', type: 'place'})",
        "(:PgEntity {name: 'Dune'})-[:IS]->(:PgDocument)-[:HAS_TOPIC]->(:PgTopic {id: 'novel'})",
    ]:
        assert cypher(f"MATCH {pattern} RETURN count(*)") == [(1,)], pattern
    assert cypher("MATCH (u:PgOutdated) RETURN u") == []


def test_a_fact_about_somebody_else_joins_two_entities_until_it_is_forgotten(graph, cypher):
    graph.ingest(messages("My sister Priya lives in Oslo.", {"kind": "search", "text": "Flights to Oslo"}))
    edges = "MATCH (a:PgEntity)-[r:FACT]->(b:PgEntity) RETURN a.name, r.relation, b.name"
    assert cypher(edges) == [("Priya", "lives_in", "Oslo")]
    graph.user("ana").forget(event="m0")
    assert cypher("MATCH ()-[r:FACT]->() RETURN r") == []


def test_an_add_is_projected_at_once(graph, cypher):
    graph.user("ana").add("I love sushi.")
    graph.user("ana").add("I can't stand sushi any more.")
    held = cypher("MATCH (:PgUser)-[r]->(:PgPreference {target: 'sushi'}) RETURN type(r) ORDER BY type(r)")
    assert held == [("DISLIKES",), ("LIKED",)]


def test_a_long_history_is_marked_outdated_and_projected_later(graph, cypher, monkeypatch):
    monkeypatch.setattr("personagraph.runtime.services.MAX_EVENTS_PROJECTED_ON_ADD", 0)
    graph.user("ana").add("I love sushi.")
    assert cypher("MATCH (u:PgOutdated) RETURN u.id") == [("ana",)]
    graph.user("ana").communities()
    assert (cypher("MATCH (u:PgOutdated) RETURN u"), len(cypher(QUERIES["tastes"], user="ana"))) == ([], 1)


def test_changes_leave_the_graph_of_a_fresh_import(graph, cypher, monkeypatch):
    monkeypatch.setattr("personagraph.stores.neo4j.projection.BATCH_SIZE", 5)
    final = messages("I love tea.", "I hate olives.", "I moved to Porto.", "Porto has good tea.")
    graph.ingest(messages("I love opera and tea.", "I love olives.", "I live in Leeds.")[::2])
    graph.user("ana").communities()
    graph.ingest(final)
    graph.user("ana").communities()
    changed = whole_graph(cypher)
    cypher("MATCH (n:PgUser|PgEvent|PgSignal|PgClaim|PgDerived|PgSaved) DETACH DELETE n")
    graph.ingest(final)
    graph.user("ana").communities()
    assert whole_graph(cypher) == changed


def test_a_copy_goes_both_ways_and_is_projected(open_graph, neo4j_uri, cypher, tmp_path):
    original = open_graph(tmp_path / "first.db")
    original.add_documents(sample.CATALOGUE)
    original.ingest(sample.EVENTS)
    expected = snapshot(original.user("ana"))
    copy_store(tmp_path / "first.db", neo4j_uri)
    assert len(cypher(QUERIES["tastes"], user="ana")) == len(original.user("ana").preferences())
    assert len(cypher(QUERIES["themes"], user="ana")) == len(original.user("ana").communities())
    copy_store(neo4j_uri, tmp_path / "back.db")
    for store in (neo4j_uri, tmp_path / "back.db"):
        assert snapshot(open_graph(store).user("ana")) == expected
