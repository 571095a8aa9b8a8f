import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from personagraph import PersonaGraphError, Settings, check_store, copy_store
from tests.helpers import Parrot, WordEmbedder, assistant, day, ids, messages, office_talk, snapshot, tastes

pytestmark = pytest.mark.real_models("nlp", "reader")

MARKER = "Zyxwor"
LOG = messages(
    f"I love {MARKER}, and I live in {MARKER}ton.",
    assistant(f"I like {MARKER} too. Any ingredients you dislike?"),
    "Olives and capers.",
    {"item": "lamp", "value": 5, "text": "Fine.", "label": f"{MARKER} things"},
    {"kind": "note", "text": "A note.", "metadata": {"from": MARKER}},
    *office_talk(12),
)
KEPT = [LOG[2], *LOG[5:]]


def bytes_of(path):
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*")).lower()


def use_everything(graph):
    user = graph.user("ana")
    crowd = user.recommend(), user.predict_label("A note"), user.predict_rating("Fine"), graph.cohorts()
    return (
        snapshot(user),
        user.context("What do I like?", cohorts=True).text,
        crowd,
        graph.similar_users("ben"),
    )


def filled(graph, log):
    graph.ingest([*log, *messages("I love olives.", {"item": "lamp", "value": 2}, user="ben")])
    return graph


@pytest.fixture
def path(tmp_path):
    return tmp_path / "users.db"


def test_results_equal_those_of_a_store_that_never_saw_it_in_every_process(open_graph, path):
    graph, other = filled(open_graph(path), LOG), open_graph(path)
    assert ("dislike", "olives") in {(p, t.lower()) for p, t in tastes(graph.user("ana").preferences())}
    assert use_everything(other) == use_everything(graph)
    assert ids(graph.user("ana").forget(about=MARKER.lower())) == ["m0", "m1", "m3", "m4"]
    assert use_everything(graph) == use_everything(other) == use_everything(filled(open_graph(), KEPT))
    assert MARKER.lower().encode() not in bytes_of(path)
    assert check_store(path) == []


def test_what_an_llm_wrote_goes_too(open_graph, path):
    class Extracting(Parrot):
        def complete(self, messages, **options):
            return super().complete(messages, max_tokens=0)

    graph = filled(open_graph(path, summarizer=Extracting(f"{MARKER}\nAll about {MARKER}.")), LOG)
    assert graph.user("ana").communities()[0].title == MARKER
    graph.user("ana").forget(about=MARKER)
    assert MARKER.lower().encode() not in bytes_of(path)


def test_no_byte_of_thousands_of_markers_is_left_while_another_process_has_the_store_open(open_graph, path):
    graph = open_graph(path, embedder=WordEmbedder(), nlp="blank:en")
    words = ("secretword" if n % 2 else "plainword" for n in range(6000))
    graph.ingest(
        {"user": f"u{n % 3}", "id": n, "time": day(n % 2), "text": f"{w}{n} " * (n % 9 + 1)}
        for n, w in enumerate(words)
    )
    graph.user("u0").search("secretword1")
    code = f"import personagraph.stores as s; held = s.open_store({str(path)!r}); input(held.users())"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert b"u0" in other.stdout.read(5)
        assert bytes_of(path).count(b"secretword") > 3000
        for user in graph.users():
            graph.user(user).forget(event=range(1, 6000, 2))
        assert (b"secretword" in bytes_of(path), b"plainword" in bytes_of(path)) == (False, True)
        other.communicate(b"\n")


def test_a_reader_that_blocks_erasure_is_reported_and_the_next_open_finishes(open_graph, path):
    graph = filled(open_graph(path, settings=Settings(erase_timeout=0.1)), LOG)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchone()
        with pytest.raises(PersonaGraphError, match="bytes are still in the file"):
            graph.user("ana").forget(about=MARKER)
    assert len(graph.user("ana").events()) == len(KEPT)
    assert MARKER.lower().encode() in bytes_of(path)
    open_graph(path)
    assert MARKER.lower().encode() not in bytes_of(path)


def test_an_old_log_does_not_bring_it_back_but_the_user_may(open_graph, path, tmp_path):
    log = [{"user": "ana", "text": "I love tea."}]
    graph = open_graph(path)
    graph.ingest(log)
    (event,) = graph.user("ana").forget(about="tea")
    copy_store(path, tmp_path / "copy.db")
    for each in (graph, open_graph(tmp_path / "copy.db")):
        report = each.ingest(log)
        assert (report.added, report.skipped, each.users()) == (0, 1, [])
    assert graph.ingest([{"user": "ana", "id": event.id, "text": "Something else."}]).added == 1
    graph.user("ana").add(event.text, id=event.id)
    assert tastes(graph.user("ana").preferences()) == {("like", "tea")}


def test_forget_user_leaves_nothing(open_graph, path):
    graph = filled(open_graph(path), [{**event, "user": "quenby"} for event in LOG])
    graph.user("quenby").forget(event="m5")
    graph.user("quenby").search("olives"), graph.user("quenby").recommend(), graph.cohorts()
    assert graph.forget_user("quenby") == len(LOG) - 1
    assert not any(word in bytes_of(path) for word in (b"quenby", b"zyxwor", b"capers"))
    assert use_everything(graph) == use_everything(filled(open_graph(), []))


def test_an_item_with_only_four_users_left_is_no_longer_recommended(graph):
    graph.ingest({"user": n, "kind": "view", "item": "1" if n < 5 else "2"} for n in range(1500))
    assert "1" in ids(graph.user("new").recommend())
    graph.forget_user(0)
    assert ids(graph.user("new").recommend()) == ["2"]


def test_retention_and_dry_runs(graph):
    graph.ingest(
        [*messages("One", "Two", "Three"), *messages("One", user="ben"), {"user": "cy", "text": "No time"}]
    )
    user = graph.user("ana")
    assert ids(user.forget(before=day(2), about="two", dry_run=True)) == ["m1"]
    assert (graph.forget(before=day(2), dry_run=True), len(user.events())) == (3, 3)
    assert (graph.forget(before=day(2)), graph.users(), ids(user.events())) == (3, ["ana", "cy"], ["m2"])
    assert user.forget(event="unknown") == []
    for options in ({}, {"about": " "}):
        with pytest.raises(PersonaGraphError, match="about"):
            user.forget(**options)


@pytest.mark.full
def test_neo4j_keeps_no_node_or_property_of_it(open_graph, neo4j_uri, cypher):
    def everything():
        return repr(cypher("MATCH (n) RETURN properties(n)")).lower()

    graph = filled(open_graph(neo4j_uri), LOG)
    use_everything(graph)
    assert MARKER.lower() in everything()
    graph.user("ana").forget(about=MARKER)
    assert MARKER.lower() not in everything()
    assert use_everything(graph) == use_everything(filled(open_graph(), KEPT))
    assert graph.ingest(LOG).skipped == 4
    graph.forget_user("ana")
    assert not any(word in everything() for word in ("'ana'", '"ana"', "capers"))


def test_about_follows_what_the_user_calls_someone(ana):
    assert ids(ana.forget(about="my brother", dry_run=True)) == ["ana-22", "ana-43"]
    assert any("Biscuit snored" in event.text for event in ana.forget(about="my dog", dry_run=True))
