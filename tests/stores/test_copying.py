from contextlib import closing

import pytest

from personagraph import StoreError, copy_store
from personagraph.records import Extraction
from personagraph.records.stored import CacheKey, Summary
from personagraph.stores import open_store
from tests.helpers import WordEmbedder, messages, snapshot

LOG = messages("I love tea.", "I live in Porto.", {"text": "No time for this one.", "time": None})


@pytest.fixture
def stores(open_graph, tmp_path):
    graph = open_graph(tmp_path / "source.db")
    graph.add_documents([{"id": "d", "title": "Dune"}])
    graph.ingest(LOG)
    return tmp_path / "source.db", tmp_path / "target.db"


def test_a_copy_needs_no_model_and_can_be_run_again(open_graph, stores):
    source, target = stores
    expected = snapshot(open_graph(source).user("ana"), "tea")
    copy_store(source, target)
    copy_store(source, target)
    embedder = WordEmbedder()
    assert snapshot(open_graph(target, embedder=embedder).user("ana"), "tea") == expected
    assert embedder.seen == ["tea"]


def test_llm_output_is_copied(stores):
    extractions = {CacheKey("ana", "m0", "llm", "basis"): Extraction()}
    with closing(open_store(stores[0])) as source:
        source.save_extractions(extractions)
        for community in "ab":
            source.save_summary(
                "ana", Summary(community, "llm", frozenset(), "Title", "Text"), source.version("ana")
            )
    copy_store(*stores)
    with closing(open_store(stores[1])) as target:
        assert target.extractions(extractions) == extractions
        assert [summary.community for summary in target.summaries("ana")] == ["b", "a"]


@pytest.mark.parametrize(
    ("events", "documents", "cause"),
    [
        (messages("Something else."), [], "an event of its own, 'm0'"),
        (messages("Hello.", user="ben"), [], "the user 'ben'"),
        ([], [{"id": "d", "title": "Emma"}], "a document of its own, 'd'"),
    ],
)
def test_a_target_with_data_of_its_own_is_refused(open_graph, stores, events, documents, cause):
    target = open_graph(stores[1])
    target.ingest(events)
    target.add_documents(documents)
    before = target.user("ana").events()
    with pytest.raises(StoreError, match=cause):
        copy_store(*stores)
    assert target.user("ana").events() == before


def test_a_target_of_another_embedder_is_refused(open_graph, stores):
    embedder = WordEmbedder()
    embedder.name = "another"
    open_graph(stores[1], embedder=embedder).ingest(LOG[:1])
    with pytest.raises(StoreError, match=r"another.*hashed-words"):
        copy_store(*stores)


def test_a_mistyped_source_creates_nothing(tmp_path):
    with pytest.raises(StoreError, match="no such store"):
        copy_store(tmp_path / "typo.db", tmp_path / "new.db")
    assert list(tmp_path.iterdir()) == []
