"""What an operator sees: the kind of each error, and a log of the failures that calls survive."""

import logging

import pytest

from personagraph import Extraction, InputError, Mention, ModelError, Settings, StoreError
from personagraph.indexing.config import ModelConfig
from personagraph.runtime.graphs import Parts
from personagraph.runtime.services import Services
from personagraph.stores.common import BusyError
from tests.helpers import WordEmbedder, messages, office_talk


class BrokenEmbedder:
    name = "broken"

    def embed(self, texts):
        return []


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        (InputError, lambda open_graph, _: open_graph().user("ana").search("tea", k=-1)),
        (InputError, lambda open_graph, folder: open_graph().ingest(folder / "missing.csv")),
        (InputError, lambda open_graph, _: open_graph().ingest([{"user": "ana", "time": "soon"}])),
        (ModelError, lambda open_graph, _: open_graph(embedder=BrokenEmbedder()).user("ana").add("tea")),
        (ModelError, lambda open_graph, _: open_graph(nlp="blank:no-such").user("ana").add("tea")),
        (StoreError, lambda open_graph, folder: open_graph(folder / "notes.txt")),
        (StoreError, lambda open_graph, folder: open_graph(folder / "missing/users.db")),
    ],
)
def test_an_error_has_the_kind_of_its_cause(open_graph, tmp_path, kind, call):
    (tmp_path / "notes.txt").write_text("This is no database. " * 20)
    with pytest.raises(kind):
        call(open_graph, tmp_path)


@pytest.mark.parametrize("save", ["save_partition", "save_name_vectors", "save_model"])
def test_a_result_that_cannot_be_saved_is_logged_and_the_call_goes_on(graph, monkeypatch, caplog, save):
    def fail(*_):
        raise StoreError("The disk is full.")

    graph.add_documents([{"id": "tea", "title": "Green tea"}, {"id": "map", "title": "Old map"}])
    graph.ingest(messages(*office_talk(5), {"item": "tea", "value": 5}))
    monkeypatch.setattr(graph._services.store, save, fail)
    assert graph.user("ana").search("tea", mode="drift")[0].id == "m5"
    assert graph.user("ana").recommend()[0].id == "map"
    logged = {(r.levelno, r.name.partition(".")[0], "The disk is full." in r.message) for r in caplog.records}
    assert logged == {(logging.WARNING, "personagraph", True)}


def test_a_result_that_is_not_saved_while_others_write_gives_no_warning(graph, monkeypatch, caplog):
    def fail(*_):
        raise BusyError("users.db")

    caplog.set_level(logging.INFO, "personagraph.runtime.graphs")
    graph.ingest(messages(*office_talk(5)))
    monkeypatch.setattr(graph._services.store, "save_name_vectors", fail)
    graph.user("ana").communities()
    assert {record.levelno for record in caplog.records if "not saved" in record.message} == {logging.INFO}


def test_no_text_of_a_user_is_logged(graph, caplog):
    caplog.set_level(logging.DEBUG, "personagraph")
    ana = graph.user("ana")
    ana.add("My secret is marzipan.")
    ana.ask("Is my secret marzipan?")
    ana.forget(about="marzipan")
    assert caplog.records
    assert "marzipan" not in caplog.text


def test_the_built_in_extractor_can_be_replaced():
    class LastWord:
        name = "last-word"

        def extract(self, turns):
            return [Extraction((Mention(turn.event.text.split()[-1]),)) for turn in turns]

    models = ModelConfig(WordEmbedder(), base_extractor=lambda *_: LastWord())
    services = Services(":memory:", models, Settings())
    services.add_event("ana", {"text": "I love sushi and Porto"})
    graph = services.graphs.load("ana", Parts.PREFERENCES)
    assert ([entity.name for entity in graph.entity_records], graph.preferences) == (["Porto"], [])
    services.close()
