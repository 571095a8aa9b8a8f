"""A saved graph is only a cache: with it, without it or with a damaged one, every result is the same."""

import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from personagraph import Extraction, Mention
from personagraph.runtime.graphs import parts, reading, snapshots
from tests.helpers import Scripted, WordEmbedder, assistant, day, messages, office_talk, snapshot

DOCUMENTS = [{"id": n, "title": f"Tea {n}", "text": "Green leaves.", "tags": ["tea"]} for n in "12"]
STATEMENTS = """
    likes tea | dislikes tea | avoids nuts | ~likes tea | user lives_in Leeds | user lives_in Porto
    | user has_sister sister | user has_sister Ines | sister works_at Acme | ~user has_sister Ines
    | user has_friend Anna | user has_friend Anna Berg | user has_friend Anna Silva | Anna likes jazz
    | user plans a trip | user practises chess | likes speed chess | user did ran a race
"""
CONTENTS = [
    *({"text": text.strip(), "session": "s"} for text in STATEMENTS.split("|")),
    assistant("Anna said so #Which tea?"),
    {
        "text": "Bo likes tea",
        "role": "other",
        "speaker": "Bo",
        "metadata": {"n": 10**30, "deep": [{"a": None}]},
    },
    *({"item": item, "value": value, "scale": (1, 5)} for item in "12" for value in (1, 5)),
    {"item": "1", "kind": "purchase", "text": "A gift"},
    {"item": "9", "kind": "click"},
    {"text": "tea", "kind": "correction", "label": "like"},
]


class Naming(Scripted):
    def read(self, text):
        found = super().read(text)
        return Extraction((Mention("Anna", "name"),) * ("Anna" in text), found.signals, found.claims)


def results(user):
    """Communities may lag, so they are asked for last."""
    questions = "Where does my sister work?", "What should I drink?", "tea"
    filtered = user.search("tea", filters={"session": "s"}), user.facts(as_of=day(4)), user.recommend()
    return (
        [user.search(question, 50) for question in questions],
        filtered,
        snapshot(user),
        user.context("tea"),
    )


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture(autouse=True)
def saved_early(monkeypatch):
    monkeypatch.setattr(snapshots, "MIN_EVENTS", 2)
    monkeypatch.setattr(snapshots, "MIN_GROWTH", 4)


@pytest.fixture
def reopen(open_graph, tmp_path):
    return lambda store=tmp_path / "users.db", **options: open_graph(store, extractors=[Naming()], **options)


@pytest.fixture
def saved(reopen):
    graph = reopen()
    graph.add_documents(DOCUMENTS)
    graph.ingest(messages(*CONTENTS))
    return results(graph.user("ana"))


@pytest.fixture
def reads(monkeypatch):
    calls, read = [], reading.read_history
    monkeypatch.setattr(reading, "read_history", lambda *arguments: calls.append(1) or read(*arguments))
    return calls


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(CONTENTS), min_size=1, max_size=6), min_size=2, max_size=5))
def test_a_snapshot_and_the_events_since_equal_a_fresh_derivation(reopen, tmp_path_factory, visits):
    path, events = tmp_path_factory.mktemp("example") / "users.db", []
    reopen(path).add_documents(DOCUMENTS)
    for contents in visits:
        with reopen(path) as graph:
            for content in contents:
                events.append(graph.user("ana").add(**content, time=day(len(events))))
                graph.user("ana").search("tea")
    (fresh := reopen(":memory:")).add_documents(DOCUMENTS)
    fresh.ingest(events)
    assert execute(path, "SELECT user FROM snapshots") == [("ana",)]
    assert results(reopen(path).user("ana")) == results(fresh.user("ana"))


@pytest.mark.parametrize("store", ["file", pytest.param("neo4j", marks=pytest.mark.full)])
def test_a_returning_user_is_not_derived_again(reopen, reads, tmp_path, request, store):
    location = tmp_path / "users.db" if store == "file" else request.getfixturevalue("neo4j_uri")
    (graph := reopen(location)).add_documents(DOCUMENTS)
    graph.ingest(messages(*CONTENTS))
    graph.user("ana").search("tea")
    graph.user("ana").add("likes jam")
    expected = results(graph.user("ana"))
    reads.clear()
    assert (results(reopen(location).user("ana")), reads) == (expected, [])


def test_only_the_entries_behind_the_hits_are_unpacked(reopen):
    reopen().ingest(messages(*({**turn, "kind": "note"} for turn in office_talk(300))))
    reopen().user("ana").search("billing")
    graph = reopen()
    graph.user("ana").search("billing", 5)
    assert graph._services.graphs.load("ana").history.unpacked_count < 10


def test_another_process_with_other_hashes_reads_it(reopen, tmp_path):
    reopen().ingest(messages(*CONTENTS[:20]))
    expected = [hit.id for hit in reopen().user("ana").search("What does Bo like?")]
    code = """
import sys
from personagraph import PersonaGraph
from personagraph.runtime.graphs import reading
from tests.helpers import WordEmbedder

del reading.read_history
user = PersonaGraph(sys.argv[1], embedder=WordEmbedder()).user("ana")
print(*(hit.id for hit in user.search("What does Bo like?")))
"""
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "users.db"], capture_output=True, text=True)
    assert done.stdout.split() == expected, done.stderr


@pytest.mark.parametrize(
    "damaged",
    [
        "x''",
        "'text'",
        "substr(archive, 900)",
        "substr(archive, 1, 900) || zeroblob(900) || substr(archive, 1801)",
    ],
)
def test_a_damaged_one_is_made_again(saved, reopen, reads, tmp_path, damaged):
    execute(tmp_path / "users.db", f"UPDATE snapshots SET archive = {damaged}")
    assert [results(reopen().user("ana")) for _ in range(2)] == [saved] * 2
    assert len(reads) == 1


def test_one_from_other_code_is_made_again(saved, reopen, reads, monkeypatch):
    monkeypatch.setattr(snapshots, "_code_digest", lambda: "later")
    assert (results(reopen().user("ana")), len(reads)) == (saved, 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph.user("ana").add("likes jam", time=day(-1)),
        lambda graph: graph.user("ana").add("likes jam", id="m0", time=day(0)),
        lambda graph: graph.add_documents([{"id": "1", "title": "Smoky tea"}]),
        lambda graph: graph.add_documents([{"id": "9", "title": "Tea pot"}]),
        lambda graph: graph.remove_documents(["2"]),
        lambda graph: graph.rebuild(),
    ],
    ids=["late", "replaced", "document changed", "document added", "document removed", "rebuilt"],
)
def test_an_outdated_one_is_not_used(saved, reopen, tmp_path, change):
    with reopen() as graph:
        change(graph)
    with closing(sqlite3.connect(tmp_path / "users.db")) as db:
        db.execute("VACUUM INTO ?", (str(copy := tmp_path / "copy.db"),))
    execute(copy, "DELETE FROM snapshots")
    assert results(reopen().user("ana")) == results(reopen(copy).user("ana"))


def test_forgetting_removes_it_even_where_it_is_compressed(saved, reopen, tmp_path):
    def has_leeds():
        data, found = b"".join(file.read_bytes() for file in tmp_path.glob("users.db*")), []
        for start in (n for n in range(len(data)) if data[n : n + 2] == b"\x78\x01"):
            with suppress(zlib.error):
                found.append(zlib.decompressobj().decompress(data[start : start + 600]))
        return b"Leeds" in data, b"Leeds" in b"".join(found)

    assert has_leeds() == (True, True)
    with reopen() as graph:
        graph.user("ana").forget(about="Leeds")
        assert has_leeds() == (False, False)
    assert has_leeds() == (False, False)
    assert execute(tmp_path / "users.db", "SELECT user FROM snapshots") == [("ana",)]


@pytest.mark.parametrize(
    "change",
    [lambda ana: ana.forget(event="m3"), lambda ana: ana.add("likes tea", time=day(-1)), lambda ana: None],
    ids=["forget", "late event", "nothing"],
)
def test_a_search_after_it_neither_embeds_the_history_nor_clusters(saved, reopen, monkeypatch, change):
    monkeypatch.delattr(parts, "find_partition")
    ana = reopen(embedder=(embedder := WordEmbedder())).user("ana")
    change(ana)
    assert ana.search("nuts")[0].id == ana.search("nuts", as_of=day(5))[0].id == "m2"
    assert len(set(embedder.seen) - {"nuts", "likes tea"}) <= 1  # the turn after it is read again


def test_a_new_acquaintance_does_not_have_the_history_read_again(reopen):
    reopen().ingest(messages("Anna likes jazz", *({**turn, "kind": "note"} for turn in office_talk(50))))
    reopen().user("ana").search("jazz")
    graph = reopen()
    before = graph._services.graphs.load("ana")
    graph.user("ana").add("user has_sister Ines")
    after = graph._services.graphs.load("ana")
    assert after.fact_index.claims.packed is before.fact_index.claims.packed
    assert after.entities.mentions.packed is before.entities.mentions.packed


def test_one_whose_last_events_now_have_other_passages_is_not_used(reopen, monkeypatch):
    monkeypatch.setattr("personagraph.stores.sqlite.events.VECTORS_PER_BATCH", 2)
    with reopen() as graph:
        graph.add_documents(DOCUMENTS)
        graph.ingest(
            messages({"text": "jam", "kind": "note"}, {"text": "ink", "kind": "note"}, {"item": "1"})
        )
        graph.user("ana").search("tea")
        graph.add_documents([{"id": "1", "title": "Tea", "text": "Green leaves. " * 100}])
    assert reopen().user("ana").search("leaves")[0].id == "m2"


def test_events_that_come_during_a_first_load_do_not_outlive_their_user(reopen, monkeypatch):
    reader, writer = reopen(), reopen()
    writer.user("ben").add("likes ink")
    with monkeypatch.context() as patch:
        before_any = reader._services.store.version("ana")
        writer.ingest(messages("likes tea", "likes jam"))
        patch.setattr(reader._services.store, "version", lambda user: before_any)
        reader.user("ana").search("tea")
    writer.forget_user("ana")
    assert reader.user("ana").search("tea") == []


def test_a_name_that_is_stated_with_confidence_later_joins_the_role_as_in_a_fresh_derivation(open_graph):
    class Sisters(Scripted):
        def read(self, text):
            return replace(
                super().read(text), mentions=(Mention("sister", "concept"), Mention("", "concept"))
            )

    log = messages("user has_sister Dara ?0.1", "user has_sister Dara")
    grown, fresh = (open_graph(extractors=[Sisters()]) for _ in range(2))
    for event in log:
        grown.ingest([event])
        grown.user("ana").search("sister")
    fresh.ingest(log)
    assert grown.user("ana").entities() == fresh.user("ana").entities()
