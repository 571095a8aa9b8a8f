import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

from personagraph import IngestReport, InputError, check_store
from personagraph.models import Pipeline
from tests.helpers import WordEmbedder, day, ids, messages, tastes


def texts(user):
    return [event.text for event in user.events()]


def test_a_second_import_changes_nothing(graph):
    rows = [{"user": "ana", "text": text} for text in ["one", "two", "one"]]
    assert graph.ingest(rows) == IngestReport(added=3)
    events = graph.user("ana").events()
    assert graph.ingest(rows) == IngestReport(unchanged=3)
    assert graph.user("ana").events() == events


def test_a_longer_export_adds_only_what_is_new(graph):
    graph.ingest([{"text": "hi"}], user="ana")
    assert graph.ingest([{"text": "hi"}, {"text": "hi"}], user="ana") == IngestReport(added=1, unchanged=1)


def test_an_id_made_from_content_never_changes(graph):
    graph.ingest([{"user": "ana", "text": "hi", "time": "2024-01-01"}])
    assert ids(graph.user("ana").events()) == ["frpwqokmjestu"]


@pytest.mark.real_models("nlp", "reader")
def test_the_same_id_with_new_content_replaces_the_event(graph):
    graph.ingest(messages("I love jazz."))
    assert tastes(graph.user("ana").preferences()) == {("like", "jazz")}
    assert graph.ingest(messages("I love opera.")) == IngestReport(updated=1)
    assert tastes(graph.user("ana").preferences(history=True)) == {("like", "opera")}


def test_of_two_rows_with_one_id_the_later_counts(graph):
    report = graph.ingest([{"id": "a", "text": "old"}, {"id": "a", "text": "new"}], user="ana")
    assert (report.added, report.skipped, texts(graph.user("ana"))) == (1, 1, ["new"])
    assert "record 1: a later row has the same id" in report.problems[0]


@pytest.mark.parametrize("time", [None, "2024-01-01"])
def test_rows_that_nothing_else_orders_keep_their_order(graph, time):
    words = [f"word {n}" for n in range(300, 0, -1)]
    graph.ingest([{"text": word, "time": time} for word in words[:280]], user="ana")
    graph.ingest([{"text": word, "time": time} for word in words[280:]], user="ana")
    assert texts(graph.user("ana")) == words


def test_naive_zoned_and_unix_times_order_together(graph):
    times = {"third": "2024-01-01T12:00", "first": "2024-01-01T12:00+05:00", "second": 1704103200}
    graph.ingest([{"text": text, "time": time} for text, time in times.items()], user="ana")
    assert texts(graph.user("ana")) == ["first", "second", "third"]


def test_a_refused_import_writes_nothing(graph):
    rows = [*messages(*map(str, range(600))), {"text": "no user"}]
    with pytest.raises(InputError, match="record 601, field 'user'"):
        graph.ingest(rows)
    assert graph.users() == []


def test_skipping_keeps_the_good_rows_and_lists_the_others(graph):
    report = graph.ingest([{"text": "ok"}, {"text": "x", "time": "soon"}, 7], user="ana", on_error="skip")
    assert (report.added, report.skipped) == (1, 2)
    assert [problem[:8] for problem in report.problems] == ["record 2", "record 3"]


def test_add_stamps_a_time_and_a_fresh_id(graph):
    before = datetime.now(UTC)
    added = [graph.user("ana").add("hello") for _ in range(2)]
    assert graph.user("ana").events() == added
    assert added[0].time >= before
    assert graph.user("ana").add(item="x", value=4, time=day(1)).kind == "rating"


def test_each_distinct_item_is_embedded_once(open_graph):
    embedder = WordEmbedder()
    open_graph(embedder=embedder).ingest(
        {"user": n, "kind": "click", "item": "Red kettle"} for n in range(600)
    )
    assert embedder.seen == ["Red kettle"]


@pytest.mark.parametrize("catalogue_first", [True, False])
@pytest.mark.real_models("embedder")
def test_items_take_their_meaning_from_the_catalogue(graph, catalogue_first):
    steps = [
        lambda: graph.add_documents(
            [{"id": 1, "title": "Quiet Orbit", "text": "Astronauts repair a station."}]
        ),
        lambda: graph.ingest(messages("The rent is due.", {"item": 1, "value": 5}, "It rained.")),
    ]
    for step in steps if catalogue_first else reversed(steps):
        step()
        graph.user("ana").search("space travel")
    assert graph.user("ana").search("space travel")[0].text == "Rated Quiet Orbit at 5"


def test_documents_are_counted_like_events(graph):
    graph.add_documents([{"id": "a", "title": "A"}, {"id": "b", "title": "B"}])
    report = graph.add_documents(
        [{"id": "a", "title": "A"}, {"id": "b", "title": "New"}, {"id": "c", "tags": "x"}]
    )
    assert report == IngestReport(added=1, updated=1, unchanged=1)
    with pytest.raises(InputError, match="record 1, field 'id'"):
        graph.add_documents([{"title": "No id"}])


def test_two_handles_on_one_file_write_together_and_see_each_other(open_graph, tmp_path):
    graphs = [open_graph(tmp_path / "users.db") for _ in range(2)]
    assert graphs[0].user("u0").search("note") == []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: graphs[n % 2].user(f"u{n % 3}").add(f"note {n}"), range(30)))
    assert {hit.text for hit in graphs[0].user("u0").search("note", k=50)} == {
        f"note {n}" for n in range(0, 30, 3)
    }


def test_two_stores_share_nothing(open_graph, tmp_path):
    first, second = open_graph(tmp_path / "a.db"), open_graph(tmp_path / "b.db")
    first.user("ana").add("I love jazz.")
    assert (len(first.user("ana").search("jazz")), second.user("ana").search("jazz")) == (1, [])


def test_progress_reaches_the_total(graph):
    calls = []
    graph.ingest(messages("a", "b", "c"), progress=lambda *call: calls.append(call))
    assert calls[-1] == ("Building graphs", 3, 3)


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (None, False)])
def test_a_bar_shows_on_request_but_not_in_a_pipe(graph, capsys, progress, shown):
    graph.ingest(messages("a", "b"), progress=progress)
    assert ("2/2" in capsys.readouterr().err) == shown


def test_two_processes_create_and_fill_one_store(tmp_path, open_graph):
    code = """
import sys, types
from personagraph.indexing import analyser, ingest, writer
from personagraph.models.usage import UsageTracker
from personagraph.records import Extraction
from personagraph.stores import open_store
from tests.helpers import WordEmbedder

extractor = types.SimpleNamespace(name="none", extract=lambda turns: [Extraction()] * len(turns))
input("?")
shared = writer.Writer(open_store(sys.argv[1]), analyser.Analyser(WordEmbedder(), extractor))
for _ in range(20):
    ingest.add_event(shared, {"user": "ana", "text": sys.argv[2]}, UsageTracker())
"""
    command, root = [sys.executable, "-c", code, tmp_path / "users.db"], Path(__file__).parents[2]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen([*command, "one"], cwd=root, **pipes) as first,
        subprocess.Popen([*command, "two"], cwd=root, **pipes) as second,
    ):
        assert first.stdout.read(1) == second.stdout.read(1) == b"?"  # both are ready, and start together
        for process in (first, second):
            process.stdin.write(b"\n")
    assert (first.returncode, second.returncode, check_store(tmp_path / "users.db")) == (0, 0, [])
    assert sorted(texts(open_graph(tmp_path / "users.db").user("ana"))) == ["one"] * 20 + ["two"] * 20


@pytest.mark.real_models("nlp", "reader")
def test_an_item_that_many_events_describe_is_read_once(open_graph, monkeypatch):
    parsed, parse = [], Pipeline.parse
    monkeypatch.setattr(
        Pipeline, "parse", lambda self, texts: parse(self, [t for t in texts if not parsed.append(t)])
    )
    graph = open_graph(embedder=(embedder := WordEmbedder()))
    item = {"kind": "purchase", "item": "7", "title": "Blue kettle", "text": "It boils water in a minute."}
    assert (
        graph.ingest({"user": number % 9, "time": day(number), **item} for number in range(600)).added == 600
    )
    assert (parsed, len(embedder.seen)) == (["Blue kettle", "It boils water in a minute."], 1)
