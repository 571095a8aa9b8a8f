import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from personagraph import InputError, ModelError, Settings
from personagraph.runtime.graphs import GraphService
from tests.helpers import Scripted, WordEmbedder, day, ids, messages, tastes

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
EXCHANGE = [
    ("user", None, "Weather in Oslo?"),
    ("assistant", None, 'weather({"city":"Oslo"})'),
    ("tool", "weather", "I love rain."),
    ("assistant", None, "Wet."),
]
CALL = {"name": "weather", "arguments": '{"city":"Oslo"}'}


def said(text, role="user", **fields):
    return {"role": role, "content": text, **fields}


def openai_chat():
    calls = [{"id": "c1", "type": "function", "function": CALL}]
    return [
        said("Be brief.", "developer"),
        said([{"type": "text", "text": "Weather in Oslo?"}, IMAGE]),
        ChatCompletionMessage(role="assistant", content=None, tool_calls=calls),
        said("I love rain.", "tool", tool_call_id="c1"),
        ChatCompletionMessage(role="assistant", content="Wet."),
    ]


def openai_functions():
    call = said(None, "assistant", function_call=CALL)
    return [said("Weather in Oslo?"), call, said("I love rain.", "function", name="weather"), ("ai", "Wet.")]


def openai_responses():
    reply = [{"type": "output_text", "text": "Wet.", "annotations": []}]
    return [
        said([{"type": "input_text", "text": "Weather in Oslo?"}, {"type": "input_image"}]),
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "web_search_call", "id": "ws_1", "status": "completed"},
        ResponseFunctionToolCall(type="function_call", call_id="c1", **CALL),
        {"type": "function_call_output", "call_id": "c1", "output": "I love rain."},
        ResponseOutputMessage(
            id="msg_1", type="message", role="assistant", status="completed", content=reply
        ),
    ]


def anthropic():
    from anthropic.types import Message, ThinkingBlock, ToolUseBlock

    thinking = ThinkingBlock(type="thinking", thinking="They hate sun.", signature="x")
    call = ToolUseBlock(type="tool_use", id="c1", name="weather", input={"city": "Oslo"})
    result = {
        "type": "tool_result",
        "tool_use_id": "c1",
        "content": [{"type": "text", "text": "I love rain."}],
    }
    reply = Message.construct(
        id="msg_1", type="message", **said([{"type": "text", "text": "Wet."}], "assistant")
    )
    return [said("Weather in Oslo?"), said([thinking, call], "assistant"), said([result]), reply]


def langchain():
    from langchain_core import messages as lc

    return [
        lc.SystemMessage("Be brief."),
        lc.HumanMessage(["Weather in Oslo?", IMAGE]),
        lc.AIMessage("", tool_calls=[{"id": "c1", "name": "weather", "args": {"city": "Oslo"}}]),
        lc.ToolMessage("I love rain.", tool_call_id="c1"),
        lc.AIMessageChunk("Wet."),
    ]


def langchain_dicts():
    from langchain_core.messages import messages_to_dict

    return messages_to_dict(langchain())


@pytest.mark.real_models("nlp", "reader")
@pytest.mark.parametrize(
    "turns",
    [
        openai_chat,
        openai_functions,
        openai_responses,
        *(pytest.param(each, marks=pytest.mark.full) for each in (anthropic, langchain, langchain_dicts)),
    ],
)
def test_each_shape_gives_the_same_events_and_a_tool_speaks_for_nobody(graph, turns):
    ana = graph.user("ana")
    events = ana.add_messages(turns(), session=7, time=day(3), metadata={"app": "web"})
    assert [(e.role, e.speaker, e.text) for e in events] == EXCHANGE
    assert {(e.session, e.time, e.metadata["app"]) for e in events} == {("7", day(3), "web")}
    assert (ana.events(), ana.preferences()) == (events, [])
    assert "tool weather: I love rain." in ana.context("What was the weather?").text


def test_words_beside_a_call_or_a_result_stay_apart_from_it(graph):
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "12 degrees"}
    turns = [
        said("Looking.", "assistant", tool_calls=[{"id": "c1", "function": CALL}]),
        said([result, {"type": "text", "text": "Thanks."}], id="m2", name="Ana"),
        said({"degrees": 12}, "tool"),
        said(None, "assistant", refusal="I cannot."),
        said([IMAGE]),
        said(None, "assistant"),
    ]
    events = graph.user("ana").add_messages(turns)
    assert [e.text for e in events] == ["Looking.", "12 degrees", "Thanks.", '{"degrees":12}', "I cannot."]
    assert events[0].metadata == {"tool_calls": [{"id": "c1", **CALL}]}
    assert [(e.id, e.role, e.speaker) for e in events[1:3]] == [
        ("m2:1", "tool", "weather"),
        ("m2", "user", "Ana"),
    ]


def test_a_cited_sentence_stays_whole_and_so_do_rows_with_a_type(graph):
    parts = [{"type": "text", "text": "It is "}, {"type": "text", "text": "shut.", "citations": [{}]}]
    events = graph.user("ana").add_messages([said(parts, "assistant"), said([{"type": "inn"}], "tool")])
    assert [event.text for event in events] == ["It is shut.", '[{"type":"inn"}]']


@pytest.mark.parametrize("one", ["Hello", said("Hello"), ("human", "Hello"), iter(["Hello"])])
def test_one_message_needs_no_list(graph, one):
    assert [(e.role, e.text) for e in graph.user("ana").add_messages(one)] == [("user", "Hello")]


@pytest.mark.parametrize("time", [None, day(0)])
def test_a_repeated_sentence_is_a_new_turn(open_graph, time):
    ana = open_graph(extractors=[Scripted()]).user("ana")
    for text in ("likes tea", "dislikes tea", "likes tea"):
        ana.add_messages([said(text)], time=time)
    assert (len(ana.events()), tastes(ana.preferences())) == (3, {("like", "tea")})


def test_messages_keep_their_order_whatever_their_ids_and_through_an_export(open_graph, tmp_path):
    ana = open_graph().user("ana")
    ana.add_messages([said("Hi", id="z"), said("Data", "tool", id="m"), said("Bye", "assistant", id="a")])
    ana.export(tmp_path / "ana.json")
    (copy := open_graph()).ingest(tmp_path / "ana.json")
    assert ids(ana.events()) == ["z", "m", "a"]
    assert copy.user("ana").events() == ana.events()


def test_a_message_with_an_id_is_stored_once_and_keeps_its_place_if_edited(graph):
    ana, turns = graph.user("ana"), [said("One", id="b"), said("Two", "assistant", id="a")]
    first = ana.add_messages(turns, session="s")
    assert ana.add_messages([*turns, turns[0]], session="s") == first == ana.events()
    again = ana.add_messages([said("Uno", id="b"), turns[1], said("Three", id="c")], session="s")
    assert [event.text for event in ana.events()] == ["Uno", "Two", "Three"]
    assert (again, again[0].time) == (ana.events(), first[0].time)


def test_retries_at_once_store_a_message_once(open_graph, tmp_path):
    users = [open_graph(tmp_path / "users.db").user("ana") for _ in range(2)] * 4
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda user: user.add_messages([said("Hi", id="m")]), users))
    assert results == [users[0].events()] * 8


def test_a_forgotten_message_does_not_return_with_the_transcript(open_graph):
    ana = open_graph(settings=Settings(redact=True)).user("ana")
    turns = [said("Write to ana@example.org", id="m1"), said("Done", "assistant", id="m2")]
    assert ana.add_messages(turns)[0].text == "Write to [email]"
    ana.forget(event="m1")
    assert ids(ana.add_messages(turns)) == ids(ana.events()) == ["m2"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (said("Hi", "robot"), "Message 2 has the role 'robot'"),
        ({"content": "Hi"}, 'Message 2 has no "role"'),
        ({"role": "user", "text": "Hi"}, 'Message 2 has no "content"'),
        (said(5), "Message 2 has content that is neither"),
        (said([{"type": "text"}]), 'Message 2 has a part of its content with no "text"'),
        (said(None, "assistant", tool_calls=[{"id": "c"}]), "Message 2 has a tool call with no name"),
        (said("\ud800"), "Message 2, field 'text'.*surrogate"),
        (None, "Message 2 is no message"),
        (said("Other", id="new"), "Two different messages have the id 'new'"),
        (said("Other", id="old"), "'old' is taken"),
    ],
)
def test_a_bad_message_is_named_and_none_is_added(graph, bad, cause):
    ana = graph.user("ana")
    before = ana.add_messages([said("Hi", id="old")], session="first")
    with pytest.raises(InputError, match=cause):
        ana.add_messages([said("Fine", id="new"), bad], session="second")
    assert ana.events() == before


def test_a_model_that_fails_on_the_last_of_many_leaves_none(open_graph):
    class Failing(WordEmbedder):
        def embed(self, texts):
            return [] if "last" in texts else super().embed(texts)

    ana = open_graph(embedder=Failing()).user("ana")
    with pytest.raises(ModelError):
        ana.add_messages([*map(str, range(600)), "last"])
    assert ana.events() == []


@pytest.mark.parametrize("filters", [None, {"role": "assistant"}, {"id": "m199"}])
def test_pages_make_up_the_log_and_load_no_graph(graph, monkeypatch, filters):
    graph.ingest(messages(*({"text": str(n), "role": "user" if n % 30 else "assistant"} for n in range(200))))
    monkeypatch.delattr(GraphService, "load")
    ana = graph.user("ana")
    pages = [ana.events(filters=filters, limit=3, offset=start) for start in range(0, 204, 3)]
    assert [event for page in pages for event in page] == ana.events(filters=filters) != []
    assert ana.events(filters=filters, offset=1) == ana.events(filters=filters)[1:]
    assert ana.events(filters=filters, limit=0) == ana.events(offset=10**30) == []


def test_a_session_is_forgotten_alone(graph):
    ana, ben = graph.user("ana"), graph.user("ben")
    kept, erased, _ = [user.add_messages(["a", "b"], session=s) for user, s in ((ana, 1), (ana, 2), (ben, 2))]
    assert ana.forget(session=2, about="c") == []
    assert ana.forget(session="2") == erased
    assert (ana.events(), len(ben.events())) == (kept, 2)
    with pytest.raises(InputError, match="session cannot be ''"):
        ana.forget(session="")


@pytest.mark.parametrize("name", ["aadd_messages", "asearch", "acontext", "aask"])
def test_the_loop_goes_on_during_an_async_call(open_graph, name):
    loop_ran = threading.Event()

    class Waiting(WordEmbedder):
        def embed(self, texts):
            assert loop_ran.wait(10)
            return super().embed(texts)

    async def main(call):
        asyncio.get_running_loop().call_later(0.05, loop_ran.set)
        return await call("tea")

    ana = open_graph(embedder=Waiting()).user("ana")
    assert type(asyncio.run(main(getattr(ana, name)))) is type(getattr(ana, name[1:])("tea"))
