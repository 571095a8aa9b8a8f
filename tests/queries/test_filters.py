import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph import InputError, PersonaGraph, Prompt, Settings, sample
from personagraph.graph import UserGraph
from personagraph.text.terms import words
from tests.helpers import Parrot, day, ids, messages, office_talk

EVENTS = messages(
    {
        "text": "Tea at noon",
        "session": "s1",
        "tags": ["Drinks"],
        "metadata": {"price": "4.50", "paid": "yes"},
    },
    {"text": "Tea at six", "session": "s2", "role": "assistant", "metadata": {"price": 30, "paid": False}},
    {
        "item": 7,
        "value": 4,
        "metadata": {"shop": {"city": "Leeds"}, "sizes": ["S", "M"], "due": "2024-03-01"},
    },
)
CASES = [
    ({}, "012"),
    ({"session": "s1"}, "0"),
    ({"session": None}, "2"),
    ({"session": {"ne": "s1"}}, "12"),
    ({"session": {"in": ["s2", None]}}, "12"),
    ({"session": {"nin": ["s1", "s2"]}}, "2"),
    ({"session": {"in": []}}, ""),
    ({"kind": "message", "role": "user"}, "0"),
    ({"item": 7}, "2"),
    ({"value": {"gt": np.int64(3), "lt": 5}}, "2"),
    ({"time": {"gte": "2024-01-02"}}, "12"),
    ({"time": {"gt": date(2024, 1, 1), "lte": day(1)}}, "1"),
    ({"text": {"contains": "AT NO"}}, "0"),
    ({"tags": "Drinks"}, "0"),
    ({"tags": {"contains": "drinks"}}, "0"),
    ({"tags": {"contains": "drink"}}, ""),
    ({"metadata.price": {"lte": 30}}, "01"),
    ({"metadata.price": {"lt": "10"}}, "0"),
    ({"metadata.price": 4.5}, "0"),
    ({"metadata.paid": True}, "0"),
    ({"metadata.paid": False}, "1"),
    ({"metadata.shop.city": "Leeds"}, "2"),
    ({"metadata.shop": {"gt": 3}}, ""),
    ({"metadata.sizes": {"in": ["M", "L"]}}, "2"),
    ({"metadata.due": {"lt": date(2024, 4, 1)}}, "2"),
    ({"metadata.absent": 1}, ""),
    ({"or": [{"session": "s1"}, {"kind": "rating"}]}, "02"),
    ({"not": {"or": [{"session": "s1"}, {"kind": "rating"}]}}, "1"),
]


def check_the_language(graph):
    graph.ingest(EVENTS)
    user = graph.user("ana")
    for filters, expected in CASES:
        found = ids(user.events(filters=filters)), sorted(ids(user.search("tea", filters=filters)))
        assert found == ([f"m{n}" for n in expected],) * 2, filters


def test_the_language(graph):
    check_the_language(graph)


@pytest.mark.full
def test_the_language_on_neo4j(open_graph, neo4j_uri):
    check_the_language(open_graph(neo4j_uri))


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ("session=s1", "A filter is a mapping"),
        ({"price": 3}, "no field 'price' to filter by. Use id, time"),
        ({"metadata": {"price": 3}}, "metadata.NAME"),
        ({"or": [{"not": {"sesion": "s1"}}]}, "no field 'sesion'"),
        ({"time": {"after": "2024"}}, "no operator 'after'"),
        ({"time": {"gte": "soon"}}, "needs a time, which 'soon' is not"),
        ({"value": {"gt": "high"}}, "needs a number"),
        ({"value": {"gt": None}}, "needs a text, a number or a time"),
        ({"session": ["s1", "s2"]}, '"in"'),
        ({"session": {"in": "s1"}}, '"in" takes a list'),
        ({"session": {}}, "is empty"),
        ({"or": {"session": "s1"}}, '"or" takes a list'),
        ({"kind": "purchases"}, "No event has the kind 'purchases'"),
        (json.loads('{"not":' * 50 + "{}" + "}" * 50), "nested 20 levels"),
    ],
)
def test_a_faulty_filter_is_refused_even_with_no_events(graph, filters, message):
    with pytest.raises(InputError, match=message):
        graph.user("nobody").search("tea", filters=filters)


def test_documents_have_fields_of_their_own(graph):
    with pytest.raises(InputError, match="Documents have no field 'session'"):
        graph.user("ana").context("tea", document_filters={"session": "s1"})


def test_the_mask_comes_before_the_top_k_and_no_graph_is_rebuilt(user_who_said, monkeypatch):
    user = user_who_said(*office_talk(300), {"text": "Tea at noon", "session": "x", "metadata": {"a": [1]}})
    user.context("login service")
    monkeypatch.setattr(UserGraph, "extended", None)
    (hit,) = user.search("login service", 1, filters={"session": "x"})
    assert (hit.id, hit.kind, hit.role, hit.session, hit.metadata) == (
        "m300",
        "message",
        "user",
        "x",
        {"a": [1]},
    )
    hit.metadata["a"].clear()
    assert ids(user.context("login service", filters={"metadata.a": 1}).hits) == ["m300"]


def test_documents_are_masked_before_the_top_k(graph):
    graph.add_documents({"id": n, "title": f"Tea {n}", "price": n} for n in range(300))
    user, filters = graph.user("ana"), {"metadata.price": {"gte": 299}}
    found = (
        user.search_documents("Tea 1", 1, filters=filters),
        user.recommend(1, filters=filters),
        user.rank([1, 299], filters=filters),
        user.context("Suggest a tea", document_filters=filters).documents,
    )
    assert [[(hit.id, hit.metadata) for hit in hits] for hits in found] == [[("299", {"price": 299})]] * 4
    arguments = {"query": "tea", "filters": filters}
    assert [hit["id"] for hit in json.loads(user.tools().dispatch("search_documents", arguments))] == ["299"]


def test_the_history_tool_takes_filters(graph):
    graph.ingest(EVENTS)
    found = (
        graph.user("ana").tools().dispatch("search_history", '{"query": "tea", "filters": {"session": "s2"}}')
    )
    assert [hit["id"] for hit in json.loads(found)] == ["m1"]


def test_limits_stay_but_not_their_quotes_and_what_has_ended_stays_ended(user_with):
    user = user_with(
        "avoids peanuts; user has_son Leo; Leo avoids eggs; likes opera # at the Kirov",
        "likes sushi",
        "dislikes sushi",
    )
    context = user.context("Do I like sushi or opera?", filters={"id": "m1"})
    assert [p.target for p in context.constraints] == ["peanuts"]
    assert "must avoid eggs" in context.text
    assert ("likes sushi (outdated" in context.text, "- likes sushi" in context.text) == (True, False)
    assert not {"opera", "kirov", "dislikes"} & set(
        words(context.text + repr([*context.constraints, *context.facts]))
    )


def test_no_llm_is_shown_a_hidden_event(user_who_said):
    llm = Parrot("Title\nA summary.")
    texts = [{"text": f"Tea with {name}", "session": name} for name in ("Zelda", "Bo", "Bo")]
    user = user_who_said(*texts, llm=llm, summarizer="llm", settings=Settings(rewrite_queries=True))
    user.ask("What are my main interests?", filters={"session": "Bo"}, prompt=Prompt(style=True))
    assert "Tea with Bo" in str(llm.prompts)
    assert "Zelda" not in str(llm.prompts)


@pytest.fixture(scope="module")
def talker(models):
    with PersonaGraph(":memory:", **models) as graph:
        graph.ingest(sample.EVENTS)
        yield graph.user("ana")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.randoms(use_true_random=False),
    st.sampled_from(["What are my main interests?", "Where does my brother work?", "What should I cook?"]),
    st.sampled_from(["auto", "global", "drift", "flat"]),
    st.sampled_from(["adaptive", "history", "profile"]),
)
def test_no_name_of_a_hidden_event_is_anywhere_in_a_context(talker, random, query, mode, personalize):
    events = talker.events()
    name = random.choice(["Tomas", "Biscuit", "Leeds", "Porto"])
    shown = [e.id for e in events if name not in f"{e.title} {e.text}" and random.random() < 0.8]
    options = {"mode": mode, "prompt": Prompt(personalize=personalize, style=True)}
    context = talker.context(query, filters={"id": {"in": shown}}, **options)
    records = [*context.preferences, *context.facts, *context.communities, *context.hits]
    assert name.lower() not in f"{context.messages} {records}".lower()
    assert set(ids(context.hits)).union(*(c.events for c in context.communities)) <= set(shown)
    assert {p.target for p in context.constraints} == {"peanuts", "vegetarian"}
