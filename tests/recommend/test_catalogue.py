"""Keeping the catalogue in memory up to date."""

import pytest

from tests.helpers import ids
from tests.recommend.cinema import fill_cinema

CHANGES = {
    "added": lambda graph: graph.add_documents(
        [{"id": "a", "title": "Orbit"}, {"id": "é", "title": "Orbit"}]
    ),
    "replaced": lambda graph: graph.add_documents(
        [{"id": "space1", "title": "Orbit 2", "tags": ["romance"]}]
    ),
    "removed": lambda graph: graph.remove_documents(["space0"]),
    "restored": lambda graph: graph.add_documents([{"id": "space0", "text": "The orbit of a moon. " * 200}]),
    "rebuilt": lambda graph: graph.rebuild(),
}


def results(graph):
    user = graph.user("romance-fan0")
    return user.search_documents("orbit", 20), user.recommend(20), user.context("Moon Base").text


@pytest.mark.parametrize("writer", ["this graph", "another graph"])
def test_after_each_change_results_equal_those_of_a_fresh_read(open_graph, tmp_path, writer):
    graph = fill_cinema(open_graph(path := tmp_path / "films.db"))
    results(graph)
    for name, change in CHANGES.items():
        change(graph if writer == "this graph" else open_graph(path))
        assert results(graph) == results(open_graph(path)), name


def test_only_the_changed_documents_are_read_again(cinema, monkeypatch):
    user, store = cinema.user("nobody"), cinema._services.store
    user.context("Moon Base")
    cinema.add_documents([{"id": "dune", "title": "Dune"}])
    read, documents = [], store.documents
    monkeypatch.setattr(store, "documents", lambda wanted: read.extend(wanted) or documents(wanted))
    assert ids(user.context("Dune").documents)[0] == "dune"
    assert read == ["dune"]
