import sqlite3
from contextlib import closing

import pytest

from personagraph import StoreError, check_store
from tests.helpers import WordEmbedder, assistant, messages, snapshot, tastes

pytestmark = pytest.mark.real_models

LOG = messages(assistant("Hello!"), "I love jazz.", {"item": "d", "value": 5})


@pytest.fixture
def path(open_graph, tmp_path):
    with open_graph(tmp_path / "users.db") as graph:
        graph.add_documents([{"id": "d", "title": "Blue Notes"}])
        graph.ingest([*LOG, *messages("I hate rain.", user="ben")])
    return tmp_path / "users.db"


def test_a_rebuild_restores_what_was_derived(open_graph, path):
    graph = open_graph(path)
    before = snapshot(graph.user("ana"))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE events SET analysis = replace(analysis, 'jazz', 'polka')")
    assert ("like", "polka") in tastes(open_graph(path).user("ana").preferences())
    graph.rebuild()
    assert snapshot(graph.user("ana")) == before


def test_another_embedder_is_refused_at_once(open_graph, path):
    with pytest.raises(StoreError, match=r"all-MiniLM-L6-v2', not 'hashed-words'.*rebuild=True"):
        open_graph(path, embedder=WordEmbedder())


def test_a_store_moves_to_another_embedder(open_graph, path):
    old = open_graph(path)
    old.user("ana").search("jazz")
    assert open_graph(path, embedder=WordEmbedder(), rebuild=True).user("ana").search("jazz")[0].id == "m1"
    with pytest.raises(StoreError, match="built with the embedder 'hashed-words'"):
        old.user("ana").search("jazz")


class Failing(WordEmbedder):
    def __init__(self, at):
        super().__init__()
        self.at = at

    def embed(self, texts):
        if any(self.at in text for text in texts):
            raise KeyboardInterrupt
        return super().embed(texts)


@pytest.mark.parametrize("at", ["Blue Notes", "rain"])
def test_a_query_finishes_an_interrupted_change_of_embedder(open_graph, path, at):
    with pytest.raises(KeyboardInterrupt):
        open_graph(path, embedder=Failing(at), rebuild=True)
    graph = open_graph(path, embedder=WordEmbedder())
    assert [graph.user("ben").search("rain")[0].id, graph.user("ana").search("blue notes")[0].id] == [
        "m0",
        "m2",
    ]


def test_an_embedder_that_does_not_work_leaves_the_store_as_it_was(open_graph, path):
    with pytest.raises(KeyboardInterrupt):
        open_graph(path, embedder=Failing(""), rebuild=True)
    assert open_graph(path).user("ana").search("jazz")[0].id == "m1"


def test_writing_with_another_extractor_warns(open_graph, path):
    with pytest.warns(UserWarning, match=r"en_core_web_sm.*blank:en.*rebuild"):
        open_graph(path, nlp="blank:en").user("ana").add("hello")


def test_an_interrupted_rebuild_is_reported_and_resumed(open_graph, path):
    with pytest.raises(KeyboardInterrupt):
        open_graph(path, embedder=Failing("rain"), rebuild=True)
    assert "A rebuild was interrupted" in check_store(path)[0]
    open_graph(path, embedder=(embedder := WordEmbedder()), rebuild=True)
    assert [text for text in embedder.seen if "load" not in text] == ["I hate rain."]
    assert check_store(path) == []
