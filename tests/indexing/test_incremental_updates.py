"""A cached graph that is extended with later events equals one that is loaded from the store."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph import PersonaGraph
from personagraph.graph.index.vectors import GrowableMatrix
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


class Scores(list):
    def __eq__(self, other):
        return np.allclose(self, other, rtol=0, atol=2e-4)


def results(user):
    """Scores come last. Names lie in another order in memory, so a sum may be rounded the other way."""
    hits = [hit for query in QUERIES for hit in user.search(query, 100)]
    known = user.entities(), user.facts(history=True), user.preferences(history=True)
    return [replace(hit, score=0) for hit in hits], known, Scores(hit.score for hit in hits)


@pytest.fixture(scope="module", params=[0, 50], ids=["empty", "long_history"])
def starting_store(request, cached_models, tmp_path_factory):
    """With a long history, new events join the existing communities. Without one, all are clustered again."""
    path = tmp_path_factory.mktemp("start") / "a.db"
    with PersonaGraph(path, **cached_models) as graph:
        graph.ingest(messages(*office_talk(request.param)))
    return path


# The graphs are compared after each add, so a list also tests all its prefixes.
@settings(max_examples=9, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(CONTENTS), min_size=9, max_size=9))
def test_each_add_gives_the_graph_that_another_process_reads(
    cached_models, starting_store, tmp_path_factory, contents
):
    path = shutil.copy(starting_store, tmp_path_factory.mktemp("example"))
    with PersonaGraph(path, **cached_models) as graph:
        user = graph.user("ana")
        for number, content in enumerate(contents):
            user.add(**content, time=day(100 + number))
            extended = results(user)
            with PersonaGraph(path, **cached_models) as other:
                assert results(other.user("ana")) == extended


@pytest.fixture
def loaded(open_graph, tmp_path):
    """A user whose graph is in memory, and the same user in a second graph on that store."""
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(messages("I love sushi.", *office_talk(20)))
    graph.user("ana").search("sushi")
    return graph.user("ana"), open_graph(tmp_path / "a.db").user("ana")


@pytest.mark.real_models
def test_a_later_event_is_read_without_the_earlier_ones(loaded, monkeypatch):
    user, elsewhere = loaded
    added = elsewhere.add("I can't stand sushi any more.")
    monkeypatch.setattr(user._services.writer.store, "events", None)
    assert ids(user.search("Do I like sushi?", 2)) == [added.id, "m0"]


@pytest.mark.real_models("nlp", "reader")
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


def test_two_extensions_of_one_matrix_stay_apart():
    matrix = GrowableMatrix().extended([np.zeros((8, 2))])
    first, second = matrix.extended([np.ones((1, 2))]), matrix.extended([np.full((1, 2), 2)])
    assert (matrix.rows.sum(), first.rows.sum(), second.rows.sum()) == (0, 2, 4)
    assert np.shares_memory(matrix.rows, first.rows)
