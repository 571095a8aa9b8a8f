import asyncio
import dataclasses
import pickle

import pytest

from personagraph import PersonaGraphError, Settings
from tests.helpers import messages


@pytest.mark.real_models
@pytest.mark.parametrize(
    "texts", [[], ["Hello."], ["I love tea.", "The bus was late."], ["ok", "yes", "...", "🙂"]], ids=len
)
def test_every_call_works_on_a_tiny_history(user_who_said, texts):
    user = user_who_said(*texts)
    assert len(user.events()) == len(user.search("tea")) == len(user.context("tea").hits) == len(texts)
    assert sum(len(community.events) for community in user.communities()) == len(texts)
    assert (
        len(user.preferences())
        == len([e for e in user.entities() if e.name == "tea"])
        == ("I love tea." in texts)
    )
    assert "ana" in user.profile()
    assert user.ask("tea", as_of="1999-01-01").citations == []
    assert user.ask("What am I interested in?").text.startswith("Extractive")


def test_calls_work_inside_a_running_event_loop(user_who_said):
    async def cell():
        return user_who_said("I love tea.").ask("tea").citations

    assert len(asyncio.run(cell())) == 1


def test_a_tiny_cache_only_costs_time(open_graph):
    graph = open_graph(settings=Settings(cache_bytes=1))
    graph.ingest([*messages("tea"), *messages("coffee", user="ben")])
    assert [graph.user(name).search("drink")[0].text for name in ("ana", "ben", "ana")] == [
        "tea",
        "coffee",
        "tea",
    ]


def test_collections_are_frames_and_tables(ana, graph):
    preferences = ana.preferences()
    assert list(preferences[:2].to_pandas()["target"]) == ["peanuts", preferences[1].target]
    assert "polarity" in graph.user("nobody").preferences().to_pandas().columns
    assert pickle.loads(pickle.dumps(preferences))._repr_html_() == preferences._repr_html_()


def test_records_are_immutable(ana):
    with pytest.raises(dataclasses.FrozenInstanceError):
        ana.events()[0].text = "changed"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda graph: graph.user(""), "id cannot be"),
        (lambda graph: graph.user("ana").add(""), "needs a text"),
        (lambda graph: graph.user("ana").add("hi", user="ben"), "cannot write to 'ben'"),
        (lambda graph: graph.ingest([], on_error="ignore"), "on_error"),
        (lambda graph: graph.ingest([{"a": 1}], columns={"usr": "a"}), "'usr' is not a field"),
        (lambda graph: Settings(half_life_days=0), "half_life_days"),
    ],
)
def test_bad_arguments_are_named(graph, call, cause):
    with pytest.raises(PersonaGraphError, match=cause):
        call(graph)


def test_every_call_works_on_items_that_are_only_numbers(user_who_said):
    user = user_who_said(*({"item": number, "value": 5} for number in range(30)))
    assert user.search("17")[0].id == "m17"
    assert sum(len(community.events) for community in user.communities()) == 30
    assert "likes “" in user.profile()
    assert len(user.ask("What do I like?").citations) > 0
