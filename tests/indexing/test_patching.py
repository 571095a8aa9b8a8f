"""A graph that takes in later events equals one that is read afresh."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph import PersonaGraph
from personagraph.graph.pile import Pile
from tests.helpers import assistant, day, ids, messages, office_talk, tastes

TEXTS = [
    "I love olives.",
    "I can't stand olives any more.",
    "I live in Leeds.",
    "I moved to Porto last year.",
    "My favourite band is Blur.",
    "My favourite band is now Pulp.",
    "My brother works at the observatory.",
    "My brother Tomas turns forty soon.",
    "I like Anna.",
    "I met Anna Berg yesterday.",
    "I met Anna Silva at the gym.",
    "I love horror movies.",
    "I hate horror.",
]
CONTENTS = [
    *({"text": text} for text in TEXTS),
    assistant("What do you like to eat?"),
    {"text": "I baked bread with Tomas.", "speaker": "Anna Berg", "role": "other"},
    *({"item": i, "title": t, "value": v} for i, t in [("1", "Alien"), ("2", "Aliens")] for v in (1, 5, 9)),
    {"item": "3", "kind": "click"},
    {"text": "olives", "kind": "correction", "label": "like"},
]
QUERIES = ["What do I like to eat?", "Where does my brother work?", "What did Anna do last year?"]


def results(user):
    searches = [user.search(query, 100) for query in QUERIES]
    return searches, user.entities(), user.facts(history=True), user.preferences(history=True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(CONTENTS), min_size=2, max_size=9), st.sampled_from([0, 50]))
def test_each_add_gives_the_graph_that_another_process_reads(models, tmp_path_factory, contents, filler):
    path = tmp_path_factory.mktemp("patch") / "a.db"
    with PersonaGraph(path, **models) as graph:
        user = graph.user("ana")
        graph.ingest(messages(*office_talk(filler)))
        for number, content in enumerate(contents):
            user.add(**content, time=day(100 + number))
            patched = results(user)
            with PersonaGraph(path, **models) as other:
                assert results(other.user("ana")) == patched


@pytest.fixture
def loaded(open_graph, tmp_path):
    """A user whose graph is in memory, and the same user in a second graph on that store."""
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(messages("I love sushi.", *office_talk(20)))
    graph.user("ana").search("sushi")
    return graph.user("ana"), open_graph(tmp_path / "a.db").user("ana")


def test_a_later_event_is_read_without_the_earlier_ones(loaded, monkeypatch):
    user, elsewhere = loaded
    added = elsewhere.add("I can't stand sushi any more.")
    monkeypatch.delattr(type(user._services.writer.store), "events")
    assert ids(user.search("Do I like sushi?", 2)) == [added.id, "m0"]


def test_an_earlier_a_replaced_and_a_forgotten_event_are_all_seen(loaded):
    user, elsewhere = loaded
    elsewhere.add("I hate sushi.", time=day(-1))
    assert tastes(user.preferences(history=True)) == {("like", "sushi"), ("dislike", "sushi")}
    assert tastes(user.preferences()) == {("like", "sushi")}
    elsewhere.add("I love tea.", id="m0")
    assert tastes(user.preferences()) == {("like", "tea"), ("dislike", "sushi")}
    elsewhere.forget(about="sushi")
    elsewhere.add("I love jazz.")
    assert tastes(user.preferences()) == {("like", "tea"), ("like", "jazz")}


def test_two_extensions_of_one_pile_stay_apart():
    pile = Pile().extended([np.zeros((8, 2))])
    first, second = pile.extended([np.ones((1, 2))]), pile.extended([np.full((1, 2), 2)])
    assert (pile.rows.sum(), first.rows.sum(), second.rows.sum()) == (0, 2, 4)
    assert np.shares_memory(pile.rows, first.rows)
