import asyncio
import io
import runpy
from pathlib import Path

import openai
import pytest

from personagraph import InputError
from personagraph.integrations.openai import personalize
from tests.helpers import Scripted
from tests.llm_server import failure, reply, streamed

EXAMPLE = Path(__file__).parents[2] / "examples/chat.py"
SYSTEM = {"role": "system", "content": "You are a cook."}


def chat(*texts):
    return [SYSTEM, *({"role": ["user", "assistant"][n % 2], "content": t} for n, t in enumerate(texts))]


def stored(graph, user="ana"):
    return [event.text for event in graph.user(user).events() if event.session]


@pytest.fixture
def graph(open_graph):
    graph = open_graph(extractors=[Scripted()])
    graph.user("ana").add("avoids peanuts")
    return graph


@pytest.fixture
def client(graph, llm_server):
    with openai.OpenAI(api_key="none", max_retries=0) as plain:
        yield personalize(plain, graph)


@pytest.fixture(params=["sync", "sync stream", "async", "async stream"])
def send(request, graph, client, llm_server):
    """Sends messages in one of four ways, has the server answer `text`, and returns what arrived."""
    is_streamed = "stream" in request.param

    async def send_async(**options):
        async with personalize(openai.AsyncOpenAI(api_key="none", max_retries=0), graph) as own:
            response = await own.chat.completions.create(**options)
            return [chunk async for chunk in response] if is_streamed else response

    def send(messages, text="Sure.", **options):
        llm_server.script = streamed(text[:2], text[2:]) if is_streamed else reply(text)
        options |= {"model": "m", "messages": messages, "stream": is_streamed}
        is_async = request.param.startswith("async")
        response = (
            asyncio.run(send_async(**options)) if is_async else client.chat.completions.create(**options)
        )
        if is_streamed:
            return "".join(chunk.choices[0].delta.content or "" for chunk in response if chunk.choices)
        return response.choices[0].message.content

    return send


def test_the_context_goes_beside_the_callers_system_message(send, llm_server):
    messages = chat("Dinner?")
    assert send(messages, user="ana") == "Sure."
    own, memory, question = llm_server.requests[0]["messages"]
    assert [own, question] == messages == chat("Dinner?")
    assert memory["role"] == "system"
    assert "must avoid peanuts" in memory["content"]
    send(messages, user="ben")
    assert llm_server.requests[1]["messages"] == messages


def test_each_turn_is_stored_once_and_in_one_session(send, graph):
    turns = ["likes tea", "OK", "dislikes tea", "OK", "likes tea", "OK", "likes tea", "OK"]
    for end in range(1, len(turns), 2):
        send(chat(*turns[:end]), "OK", user="ana")
    assert stored(graph) == turns
    send(chat("likes tea"), user="ana")
    assert len({event.session for event in graph.user("ana").events()[1:]}) == 2


def test_a_reply_that_is_asked_for_again_does_not_repeat_the_users_turn(send, graph):
    send(chat("Hi"), "Hello", user="ana")
    for text in ("Dal", "Soup"):
        send(chat("Hi", "Hello", "Dinner?"), text, user="ana")
    assert stored(graph) == ["Hi", "Hello", "Dinner?", "Dal", "Soup"]


def test_open_chats_with_the_same_words_stay_apart(send, graph):
    chats = {"a": ["hi", "A", "nuts", "OK", "thanks", "OK", "a"], "b": ["hi", "B", "thanks", "OK", "b"]}
    for name, end in (("a", 1), ("b", 1), ("a", 3), ("b", 3), ("a", 5), ("b", 5), ("a", 7)):
        send(chat(*chats[name][:end]), [*chats[name], "."][end], user="ana")
    events = graph.user("ana").events()[1:]
    by_session = {e.session: [each.text for each in events if each.session == e.session] for e in events}
    assert list(by_session.values()) == [[*chats["a"], "."], [*chats["b"], "."]]


def test_an_edited_turn_and_one_before_a_prefill_are_stored_once(send, graph):
    for turns in (["Hi"], *(["Hi", "OK", text] for text in ("eggs", "figs", "figs", "eggs"))):
        send(chat(*turns), "OK", user="ana")
    send(chat("Hi", "OK", "figs", "OK", "nuts", "Sure,"), "OK", user="ana")
    assert [text for text in stored(graph) if text != "OK"] == ["Hi", "eggs", "figs", "nuts"]


@pytest.mark.parametrize("options", [{}, {"user": None}, {"user": openai.omit}])
def test_a_call_with_no_user_is_left_alone(send, graph, llm_server, options):
    send(chat("Dinner?"), **options)
    assert (llm_server.requests[0]["messages"], graph.users(), stored(graph)) == (
        chat("Dinner?"),
        ["ana"],
        [],
    )


def test_if_memory_fails_the_chat_goes_on(send, graph, llm_server, caplog):
    graph.close()
    assert send(chat("My secret"), user="ana") == "Sure."
    assert llm_server.requests[0]["messages"] == chat("My secret")
    assert "the call has no context" in caplog.text
    assert "the turn was not stored: :memory:: the graph is closed" in caplog.text
    assert "secret" not in caplog.text


def test_a_round_of_tool_calls_stores_the_turn_and_the_last_reply(client, graph, llm_server):
    calls = [{"id": "c", "type": "function", "function": {"name": "menu", "arguments": "{}"}}]
    llm_server.script, messages = reply(None, "tool_calls", tool_calls=calls), chat("Dinner?")
    messages.append(
        client.chat.completions.create(model="m", messages=messages, user="ana").choices[0].message
    )
    llm_server.script = reply("Dal.")
    messages.append({"role": "tool", "tool_call_id": "c", "content": "likes satay"})
    client.chat.completions.create(model="m", messages=iter(messages), user="ana")
    assert stored(graph) == ["Dinner?", "Dal."]
    assert "must avoid peanuts" in llm_server.requests[1]["messages"][1]["content"]


def test_a_call_that_fails_or_is_cut_short_and_is_sent_again_is_stored_once(client, graph, llm_server):
    options = {"model": "m", "messages": chat("Dinner?"), "user": "ana", "stream": True}
    llm_server.script = failure(500)
    with pytest.raises(openai.InternalServerError):
        client.chat.completions.create(**options)
    assert stored(graph) == []
    llm_server.script = streamed("Da", "l.")
    with client.chat.completions.create(**options) as stream:
        next(stream)
    assert stored(graph) == ["Dinner?"]
    list(client.chat.completions.create(**options))
    assert stored(graph) == ["Dinner?", "Dal."]


def test_copies_and_the_stream_helper_remember_and_the_original_does_not(graph, llm_server):
    llm_server.script, options = streamed("Dal."), {"model": "m", "messages": chat("Dinner?"), "user": "ana"}
    with openai.OpenAI(api_key="none") as plain:
        twice = personalize(personalize(plain, graph), graph).with_options(timeout=5)
        list(plain.chat.completions.create(**options, stream=True))
        with twice.chat.completions.stream(**options) as stream:
            stream.until_done()
    assert stored(graph) == ["Dinner?", "Dal."]
    assert [len(request["messages"]) for request in llm_server.requests] == [2, 3]


def test_only_an_openai_client_is_taken(graph):
    with pytest.raises(InputError, match="not a module"):
        personalize(openai, graph)


def test_the_example_remembers_from_one_run_to_the_next(llm_server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    llm_server.script, chat = streamed("No", "ted."), runpy.run_path(str(EXAMPLE))["chat"]
    for typed in ("I'm allergic to peanuts.\n", "What should I cook?\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        chat("m", "ana")
    assert "> Noted." in capsys.readouterr().out
    assert "must avoid peanuts" in llm_server.requests[1]["messages"][1]["content"]
