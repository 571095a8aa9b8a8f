import json

import pytest

from personagraph import PersonaGraphError
from tests.helpers import Parrot


def call(name, **arguments):
    return json.dumps({"call": name, "arguments": arguments})


@pytest.mark.real_models("nlp", "reader")
def test_tools_have_openai_schemas_and_reach_one_user(graph):
    graph.add_documents([{"id": "d", "title": "Jazz for beginners"}])
    graph.user("ben").add("I love opera.")
    schemas, dispatch = graph.user("ana").tools()
    names = [schema["function"]["name"] for schema in schemas]
    assert names == [
        "search_history",
        "get_preferences",
        "search_documents",
        "remember",
        "get_facts",
        "about",
        "retract",
        "set_fact",
    ]
    assert schemas[0]["function"]["parameters"]["required"] == ["query"]
    id = json.loads(dispatch("remember", '{"text": "I love jazz."}'))["id"]
    assert [hit["id"] for hit in json.loads(dispatch("search_history", {"query": "opera"}))] == [id]
    assert [p["target"] for p in json.loads(dispatch("get_preferences", ""))] == ["jazz"]
    assert json.loads(dispatch("search_documents", {"query": "music", "k": 1}))[0]["id"] == "d"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("search_history", {"query": "x", "user": "ben"}, "user: Extra inputs"),
        ("search_history", "{broken", "Invalid JSON"),
        ("search_history", {"query": "x", "k": 0}, "k: Input should be greater"),
        ("forget", {}, "no tool 'forget'"),
    ],
)
def test_a_bad_call_is_named(graph, name, arguments, message):
    with pytest.raises(PersonaGraphError, match=message):
        graph.user("ana").tools().dispatch(name, arguments)


@pytest.mark.real_models("nlp", "reader")
def test_a_session_calls_the_callers_functions_within_the_profile(user_who_said):
    orders = []

    def order(dish: str, exclude: list[str] = ()):
        """Order a dish."""
        orders.append(dish)
        return {"minutes": 20}

    llm = Parrot(
        call("order", dish="peanut curry"),
        call("order", dish=7),
        f"```json\n{call('order', dish='dal', exclude=['peanuts'])}\n```",
        "Your dal comes in 20 minutes.",
    )
    answer = user_who_said("I'm allergic to peanuts.", llm=llm).session().act("Order me a dinner.", [order])
    assert (orders, answer.text, answer.usage.calls) == (["dal"], "Your dal comes in 20 minutes.", 4)
    assert all(part in llm.prompts[0][0]["content"] for part in ("must avoid peanuts", "Order a dish."))
    outcomes = ("the user must avoid peanuts", "dish: Input should be", '{"minutes":20}')
    assert all(outcome in step.action for outcome, step in zip(outcomes, answer.trace, strict=True))


def test_the_loop_is_bounded_and_survives_a_failing_function(user_who_said):
    def divide(by: int):
        return 1 / by

    llm = Parrot(call("divide", by=0))
    answer = user_who_said("Hello.", llm=llm).session().act("Divide.", [divide], max_steps=2)
    assert (len(llm.prompts), len(answer.trace)) == (3, 2)
    assert "ZeroDivisionError" in answer.trace[0].action
    assert "Raise max_steps" in answer.warnings[0]


def test_acting_needs_an_llm(graph):
    with pytest.raises(PersonaGraphError, match="needs an LLM"):
        graph.user("ana").session().act("Go.", [])
