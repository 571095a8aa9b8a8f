"""What real endpoints send: thinking, content filters, small windows and other dialects."""

import json

import pytest

from personagraph import Completion, ModelError, Settings
from personagraph.models import choose_llm
from personagraph.models.llms.thinking import without_thinking
from tests.helpers import Parrot, messages
from tests.llm_server import failure, reply, streamed

HELLO = [{"role": "user", "content": "Hello"}]
THOUGHT = 'Okay, 1 star? Perhaps {"call": "pay", "arguments": {}}. No.'
THINKING = [f"<think>\n{THOUGHT}\n</think>\n\n", f"{THOUGHT}</think>", f" [THINK]{THOUGHT}[/THINK]"]


def llm(**settings):
    return choose_llm("openai:some-model", Settings(**settings))


@pytest.mark.parametrize("thinking", THINKING)
def test_no_call_sees_the_thinking(user_who_said, thinking):
    paid = []

    def pay():
        paid.append(True)

    user = user_who_said(
        {"item": "lamp", "value": 4, "scale": 5}, llm=Parrot(f"{thinking}5\nGood."), summarizer="llm"
    )
    assert (user.session().act("Pay", [pay]).text, paid) == ("5\nGood.", [])
    assert user.predict_rating("Great").value == 5
    assert user.communities()[0].title == "5"


@pytest.mark.parametrize("size", [1, 5, 1000])
@pytest.mark.parametrize("thinking", THINKING)
def test_nor_does_a_stream(user_who_said, llm_server, thinking, size):
    text = f"{thinking}Try the soup, it is good."
    llm_server.script = streamed(*(text[n : n + size] for n in range(0, len(text), size)))
    assert "".join(user_who_said("Hi", llm="openai:m").ask_stream("Lunch?")) == "Try the soup, it is good."


def test_thinking_that_nothing_gave_away_is_out_of_the_answer_and_of_later_streams(user_who_said, llm_server):
    llm_server.script = streamed("Lunch is a meal, ", "so...", "</think>", "Soup.")
    user = user_who_said("Hi", llm="openai:m")
    assert user.ask_stream("Lunch?").answer.text == "Soup."
    assert "".join(user.ask_stream("Lunch?")) == "Soup."


def test_tags_that_a_reply_only_mentions_stay():
    assert without_thinking(text := "Write <think> and </think> around it.") == text


def test_thinking_that_spends_the_limit_names_the_setting(user_who_said, llm_server):
    llm_server.script = lambda r: reply("<think>Hm", "length") if r["max_tokens"] < 25_000 else reply("Soup.")
    with pytest.raises(ModelError, match="llm_reply_tokens"):
        user_who_said("Hi", llm="openai:m").ask("Lunch?")
    assert (
        user_who_said("Hi", llm="openai:m", settings=Settings(llm_reply_tokens=25_000)).ask("Lunch?").text
        == "Soup."
    )


def extracted(request):
    turns = json.loads(request["messages"][-1]["content"])
    like = {"polarity": "like", "strength": 0.5, "constraint": False, "withdrawn": False}
    found = [
        {
            "number": t["number"],
            "facts": [],
            "preferences": [{"target": t["text"][:8], "quote": t["text"][:8], **like}],
        }
        for t in turns
    ]
    return reply(json.dumps({"messages": found}))


def ingest(open_graph, texts, **settings):
    graph = open_graph(extractors="openai:m", settings=Settings(**settings))
    report = graph.ingest(messages(*({"text": text, "session": text} for text in texts)))
    return report, len(graph.user("ana").preferences())


@pytest.mark.parametrize(
    "rejection",
    [
        (400, {"error": {"message": "Filtered.", "code": "content_filter"}}),
        reply(None, refusal="I cannot."),
        reply("", "content_filter"),
    ],
)
def test_one_rejected_message_costs_only_its_own_extraction(open_graph, llm_server, rejection):
    llm_server.script = lambda request: rejection if "thing 17" in str(request) else extracted(request)
    report, found = ingest(open_graph, [f"thing {n}" for n in range(40)])
    assert (report.added, found, len(report.problems)) == (40, 39, 1)
    assert "'m17'" in report.problems[0]


def tokens(request):
    return sum(len(message["content"]) for message in request["messages"]) // 3 + request["max_tokens"]


LONG = [f"thing {n} {'word ' * 100}" for n in range(10, 42)]


@pytest.mark.parametrize("window", [4096, 2048])
def test_batches_and_limits_shrink_to_fit_a_small_window(open_graph, llm_server, window):
    too_long = failure(400, f"This model's maximum context length is {window} tokens.")
    llm_server.script = lambda request: too_long if tokens(request) > window else extracted(request)
    report, found = ingest(open_graph, LONG)
    assert (found, report.problems) == (32, ())


def test_a_window_that_is_set_is_never_exceeded(open_graph, llm_server):
    llm_server.script = extracted
    assert ingest(open_graph, LONG, llm_context_tokens=2048)[1] == 32
    assert max(map(tokens, llm_server.requests)) <= 2048


def test_a_stream_fits_a_small_window_too(llm_server):
    llm_server.script = lambda r: failure(400, "context size") if r["max_tokens"] > 600 else streamed("Soup.")
    assert "".join(piece.text for piece in llm().stream(HELLO)) == "Soup."


def test_a_server_without_json_schema_gets_plain_requests(open_graph, llm_server):
    unknown = failure(400, "This response_format type is unavailable")
    llm_server.script = lambda request: unknown if "response_format" in request else extracted(request)
    assert ingest(open_graph, ["otters"])[1] == 1


def test_content_in_parts(llm_server):
    llm_server.script = reply([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Soup."}])
    assert llm().complete(HELLO).text == "Soup."


def test_a_filtered_reply_names_the_filter(llm_server):
    llm_server.script = lambda r: (
        streamed(finish_reason="content_filter") if r.get("stream") else reply("", "content_filter")
    )
    for call in (lambda: llm().complete(HELLO), lambda: list(llm().stream(HELLO))):
        with pytest.raises(ModelError, match="blocked by a content filter"):
            call()


@pytest.mark.parametrize("host", ["r.services.ai.azure.com", "r.openai.azure.com"])
def test_azure_gets_the_new_name_of_the_limit(monkeypatch, host):
    sent = {}

    def create(_, **request):
        sent.update(request)
        return Completion("")

    monkeypatch.setenv("OPENAI_BASE_URL", f"https://{host}/openai/v1/")
    monkeypatch.setattr("openai.resources.chat.completions.Completions.create", create)
    with pytest.raises(ModelError, match="did not send a chat completion"):
        llm().complete(HELLO)
    assert sent.keys() == {"model", "messages", "max_completion_tokens"}


def test_a_proxy_that_rejects_the_old_name_gets_the_new(llm_server):
    unsupported = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    llm_server.script = lambda request: unsupported if "max_tokens" in request else reply("Soup.")
    assert llm().complete(HELLO).text == "Soup."


def test_a_placeholder_key_garbles_no_message(llm_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    llm_server.script = failure(400, "max_tokens is odd")
    with pytest.raises(ModelError, match="max_tokens is odd"):
        llm().complete(HELLO)
