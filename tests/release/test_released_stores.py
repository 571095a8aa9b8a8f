"""Stores that the release wrote (see make_stores.py) still open, hold what they held, and take more."""

import shutil
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from unittest.mock import ANY

import pytest

from personagraph import Event, PersonaGraph, check_store
from tests.release import neo4j_dump
from tests.release.made_up import DOCUMENTS, LOG, HashEmbedder, ScriptedLLM

HERE = Path(__file__).parent

pytestmark = pytest.mark.filterwarnings("ignore:.*was built by version 0.1.0")


@pytest.fixture
def sqlite_copy(tmp_path):
    return shutil.copy(HERE / "store.sqlite", tmp_path)


@pytest.fixture
def neo4j_copy(neo4j_uri, cypher):
    neo4j_dump.drop_schema(cypher)
    try:
        neo4j_dump.load(cypher, HERE / "store.neo4j.json")
        yield neo4j_uri
    finally:
        neo4j_dump.drop_schema(cypher)  # the next store to be opened there creates its own


@pytest.fixture(params=["sqlite", pytest.param("neo4j", marks=pytest.mark.full)])
def store(request):
    return request.getfixturevalue(f"{request.param}_copy")


@pytest.fixture
def llm():
    return ScriptedLLM()


@pytest.fixture
def graph(store, llm):
    with PersonaGraph(store, embedder=HashEmbedder(), extractors=llm, summarizer=llm) as graph:
        yield graph


@pytest.fixture
def ana(graph):
    return graph.user("ana")


def month(number):
    return datetime(2025, number, 1, tzinfo=UTC)


def rows(records, fields):
    return list(map(attrgetter(*fields.split()), records))


def test_the_events_are_as_they_were_logged(graph, ana):
    assert graph.users() == ["ana", "ben", "cai", "dev", "eva", "fay"]
    *messages, rating, correction = ana.events()
    assert rows(messages, "id time session role text") == [
        ("a1", month(1), "food", "user", "I love sushi."),
        ("a2", month(2), "food", "assistant", "Shall I find a sushi restaurant?"),
        ("a3", month(3), "food", "user", "I am allergic to peanuts."),
        ("a4", month(4), "food", "user", "I can't stand sushi any more."),
        ("a5", month(5), "home", "user", "I live in Porto."),
        ("a6", month(6), "home", "user", "I moved to Lisbon."),
        ("a7", month(7), "home", "user", "My brother works at Siemens."),
        ("a8", month(8), "music", "user", "I love jazz."),
        ("a9", month(9), "music", "user", "Fado, now that is a Sunday well spent."),
    ]
    assert rating == Event(
        id="a11",
        user="ana",
        time=month(11),
        kind="rating",
        item="orbit",
        value=5,
        scale=(1, 5),
        tags=("cinema",),
        metadata={"screen": 2},
    )
    assert (correction.kind, correction.text, correction.label) == ("correction", "jazz", "dislike")
    assert graph.user("ben").events()[0] == Event(id="b1", user="ben", text="I hate jazz. I live in Malmö.")


def test_facts_and_preferences_keep_their_history(graph, ana):
    assert set(rows(ana.facts(history=True), "subject relation value since until evidence")) == {
        ("user", "lives_in", "Porto", month(5), month(6), ("a5",)),
        ("user", "lives_in", "Lisbon", month(6), None, ("a6",)),
        ("user", "has_brother", "brother", month(7), None, ("a7",)),
        ("brother", "works_at", "Siemens", month(7), None, ("a7",)),
    }
    correction = ana.events()[-1]
    assert set(rows(ana.preferences(history=True), "polarity target source since until evidence")) == {
        ("like", "sushi", "stated", month(1), month(4), ("a1",)),
        ("dislike", "sushi", "stated", month(4), None, ("a4",)),
        ("dislike", "peanuts", "stated", month(3), None, ("a3",)),
        ("like", "jazz", "stated", month(8), correction.time, ("a8",)),
        ("dislike", "jazz", "corrected", correction.time, None, (correction.id,)),
        ("like", "fado", "stated", month(9), None, ("a9",)),
        ("like", "The Quiet Orbit", "behaviour", month(11), None, ("a11",)),
    }
    assert rows(ana.context("What should I eat?").constraints, "target") == ["peanuts"]
    assert rows(graph.user("ben").facts(), "relation value") == [("lives_in", "Malmö")]


def test_documents_are_found_and_recommended_but_not_the_removed_one(graph, ana):
    assert ana.search_documents("Saturn")[0].text == "Nine Moons\nA crew drifts past Saturn."
    assert rows(ana.recommend(), "id") == ["harbour", "moons", "ledger"]
    assert rows(graph.cohorts(), "items users") == [
        (("The Quiet Orbit", "Harbour Lights"), ("ana", "ben", "cai", "dev", "eva", "fay"))
    ]
    assert graph.add_documents(DOCUMENTS[:4]).unchanged == 4


def test_the_old_log_adds_nothing_and_the_forgotten_event_stays_forgotten(graph, ana):
    report = graph.ingest(LOG)
    assert (report.added, report.updated, report.unchanged, report.skipped) == (0, 0, 26, 1)
    assert "a10" not in rows(ana.events(), "id")
    assert "skydiving" not in ana.context("Do I love skydiving?").text


def test_communities_and_extractions_cost_no_second_llm_call(graph, ana, llm):
    assert rows(ana.communities(), "title summary events") == [
        ("A theme of 5", "Written by the scripted LLM.", ("a1", "a2", "a3", "a4", "a11")),
        ("A theme of 4", "Written by the scripted LLM.", ("a5", "a8", "a9", ANY)),
        ("A theme of 2", "Written by the scripted LLM.", ("a6", "a7")),
    ]
    graph.rebuild()
    assert ("like", "fado") in rows(ana.preferences(), "polarity target")
    assert llm.calls == 0


def test_the_store_says_once_that_a_rebuild_reads_it_better(store, recwarn):
    for _ in range(2):
        with PersonaGraph(store, embedder=HashEmbedder()) as graph:
            graph.user("ana").add("I love hiking.")
    assert ["rebuild()" in str(w.message) for w in recwarn if w.category is UserWarning] == [True]


def test_the_store_is_sound_and_takes_new_writes(store, graph, ana):
    assert check_store(store) == []
    ana.add("I love hiking.", id="a12", time=month(12), session="home")
    graph.add_documents([{"id": "trails", "title": "Hiking Trails"}])
    assert rows(ana.forget(about="peanuts"), "id") == ["a3"]
    assert graph.ingest(LOG).added == 0

    assert check_store(store) == []
    with PersonaGraph(store, embedder=HashEmbedder(), extractors=ScriptedLLM()) as reopened:
        ana = reopened.user("ana")
        assert set(rows(ana.preferences(), "target")) == {
            "hiking",
            "sushi",
            "jazz",
            "fado",
            "The Quiet Orbit",
        }
        assert ana.search("hiking")[0].id == "a12"
        assert ana.search("Siemens")[0].id == "a7"
        assert ana.search_documents("hiking trails")[0].id == "trails"
