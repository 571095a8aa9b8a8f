"""A log that comes again, changed a little, doubles nothing and revives nothing."""

import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from personagraph import InputError, PersonaGraph, Settings
from personagraph.cli import main
from tests.release import changed_logs
from tests.release.made_up import HashEmbedder

TEXTS = ["Mail kim@zorb.test today.", "My secret is at 030/12345678.", "Plain.", "Plain."]
REDACT = {"settings": Settings(redact=True)}


def log(dated=True, **columns):
    times = [{"time": "2025-01-06"} if dated else {}] * len(TEXTS)
    return [{"user": "ana", "text": text, **time, **columns} for text, time in zip(TEXTS, times, strict=True)]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("columns", [{}, {"device": "phone"}, {"session": "s", "tags": "a", "x": 1, "y": 2}])
@pytest.mark.parametrize(("first", "second"), [({}, {}), ({}, REDACT), (REDACT, {})])
def test_more_columns_or_redaction_change_no_identity(open_graph, tmp_path, dated, columns, first, second):
    graph = open_graph(tmp_path / "a.db", **first)
    graph.ingest(log(dated))
    assert len(graph.user("ana").forget(about="secret")) == 1
    kept = {event.id for event in graph.user("ana").events()}
    for rows in (log(dated, **columns), log(dated, **columns), log(dated)):
        report = open_graph(tmp_path / "a.db", **second).ingest(rows)
        assert (report.added, report.skipped) == (0, 1)
        assert {event.id for event in graph.user("ana").events()} == kept


def test_a_new_column_is_stored_and_may_go_again(graph):
    graph.ingest(log())
    assert graph.ingest(log(device="phone")).updated == 4
    assert [event.metadata for event in graph.user("ana").events()] == [{"device": "phone"}] * 4
    graph.forget_user("ana")
    graph.ingest(log(device="phone"))
    assert graph.ingest(log()).added == 0


def test_a_forgotten_row_with_an_id_does_not_return_redacted(open_graph, tmp_path):
    rows = [{"user": "ana", "id": "1", "text": TEXTS[0]}]
    open_graph(tmp_path / "a.db").ingest(rows)
    open_graph(tmp_path / "a.db").user("ana").forget(event="1")
    assert open_graph(tmp_path / "a.db", **REDACT).ingest(rows).added == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"item": "lamp", "page": 1}, {"item": "lamp", "page": 2}),
        ({"item": "lamp", "kind": "view"}, {"item": "lamp", "kind": "purchase"}),
        ({"item": "lamp"}, {"item": "lamp", "value": 4}),
        ({"text": "Call 07700900123"}, {"text": "Call 07700900456"}),
        ({"text": "ok", "session": "a"}, {"text": "ok", "session": "b"}),
        ({"text": "ok"}, {"text": "ok", "role": "assistant"}),
    ],
)
def test_rows_that_differ_stay_apart(graph, first, second):
    assert [graph.ingest([row], user="ana").added for row in (first, second)] == [1, 1]


def test_a_row_does_not_take_the_event_of_another_in_the_same_log(graph):
    graph.ingest([{"item": "lamp"}], user="ana")
    assert graph.ingest([{"item": "lamp", "page": 2}, {"item": "lamp"}], user="ana").added == 1


def test_spellings_of_an_id_are_one_user(graph):
    composed, split = "zoë", unicodedata.normalize("NFD", "zoë")
    graph.ingest({"user": user, "text": user} for user in ("1.0", "1", composed, split, "1.10", "01"))
    assert graph.users() == ["01", "1", "1.10", composed]
    assert [len(graph.user(id).events()) for id in (1, "1.0", split)] == [2, 2, 2]
    assert graph.forget_user(split) == 2


@pytest.fixture
def released(tmp_path):
    """A store in which the release imported `changed_logs.FILES`, and forgot one event of each."""
    shutil.copy(Path(changed_logs.__file__).with_suffix(".sqlite"), tmp_path / "old.db")
    with PersonaGraph(tmp_path / "old.db", embedder=HashEmbedder(), nlp="blank:en") as graph:
        yield graph


@pytest.mark.filterwarnings("ignore:.*rebuild")
@pytest.mark.parametrize("name", changed_logs.FILES)
def test_an_old_log_adds_and_revives_nothing_although_it_is_now_read_better(released, tmp_path, name):
    def everything():
        return {user: {event.id for event in released.user(user).events()} for user in released.users()}

    before = everything()
    with PersonaGraph(tmp_path / "old.db", **changed_logs.options(name)) as graph:
        report = graph.ingest(changed_logs.saved(name, tmp_path), user=name)
    assert (report.added, report.skipped) == (0, 1)
    assert everything() == before


def test_an_old_store_with_both_spellings_opens_both(released):
    assert [event.text for id in ("7.0", "7") for event in released.user(id).events()] == ["Decimal", "Whole"]


@pytest.mark.parametrize("command", ["ingest", "add-documents"])
def test_a_refused_import_leaves_no_new_store(tmp_path, command):
    (tmp_path / "log.json").write_text(json.dumps([{"user": "ana", "time": "soon", "text": "Hello"}]))
    with pytest.raises(SystemExit, match="1"):
        main([command, str(tmp_path / "log.json"), "--store", str(tmp_path / "new.db")])
    assert [file.name for file in tmp_path.iterdir()] == ["log.json"]


@pytest.mark.parametrize("use", ["written", "open elsewhere", "there before"])
def test_a_store_in_use_outlives_a_refused_import(open_graph, tmp_path, use):
    if use == "there before":
        open_graph(tmp_path / "a.db").close()
    graph = open_graph(tmp_path / "a.db")
    with pytest.raises(InputError):
        graph.ingest([{"user": "ana"}])
    other = open_graph(tmp_path / "a.db") if use == "open elsewhere" else None
    if use == "written":
        graph.user("ana").add("Hello")
    graph.close()
    if other:
        other.user("ana").add("Hello")
    assert (tmp_path / "a.db").exists()
    assert open_graph(tmp_path / "a.db").users() == ["ana"] * (use != "there before")
