import inspect
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import quote

import pytest

from personagraph import Completion, ModelError, Settings
from personagraph.server.routes import USER_CALLS
from tests.helpers import Parrot, Scripted

ANA = "/v1/users/ana"
FIRST = "One is where it all begins,\n\nand two is what comes after that. "


def said(*texts):
    return {"messages": [{"role": "user", "content": text} for text in texts]}


def call(client, path, **body):
    response = client.post(path if path[0] == "/" else f"{ANA}/{path}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def server_events(response):
    events = (block.split("\n") for block in response.text.strip().split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in events]


@pytest.mark.parametrize(("call", "body"), [(call, body) for _, call, body, _ in USER_CALLS])
def test_a_body_has_the_arguments_of_its_call(call, body):
    _, *parameters = inspect.signature(call).parameters.values()
    if parameters and parameters[-1].kind is inspect.Parameter.VAR_KEYWORD:
        fields = inspect.signature(call).return_annotation.__dataclass_fields__
        assert body.model_fields.keys() == fields.keys() - {"user", "utc_offset"}
    else:
        defaults = {
            n: inspect.Parameter.empty if f.is_required() else f.default for n, f in body.model_fields.items()
        }
        offered = (each for each in parameters if each.name != "adapter")  # no route takes a path
        assert defaults == {parameter.name: parameter.default for parameter in offered}


def test_a_chat_is_stored_queried_corrected_and_forgotten(client):
    events = call(
        client, "messages", **said("likes tea", "user lives_in Leeds"), session="s", time="2025-03-01"
    )
    assert (events[0]["text"], events[0]["time"]) == ("likes tea", "2025-03-01T00:00:00Z")
    assert call(client, "events", limit=1, offset=1) == events[1:]
    assert call(client, "search", query="tea", k=1)[0]["id"] == events[0]["id"]
    context = call(
        client, "context", query="tea?", prompt={"role": "A cook."}, history=said("Hi")["messages"]
    )
    assert context["messages"][0]["content"].startswith("A cook.")
    assert "tea" in call(client, "ask", query="tea")["text"]
    assert "Leeds" in client.post(f"{ANA}/profile").json()
    call(client, "correct", target="tea", polarity="dislike")
    call(client, "retract", id=call(client, "facts", relation="lives_in")[0]["id"])
    call(client, "set_fact", relation="works_at", value="Acme")
    assert [p["polarity"] for p in call(client, "preferences")] == ["dislike"]
    assert [fact["value"] for fact in call(client, "facts")] == ["Acme"]
    assert len(call(client, "export")["events"]) == 5
    page = client.get(f"{ANA}/explore")
    assert "Acme" in page.text
    assert "sandbox" in page.headers["content-security-policy"]
    assert call(client, "forget", session="s") == events
    assert (call(client, "forget_user"), call(client, "events")) == (3, [])


def test_documents_are_added_recommended_and_removed(client):
    documents = [{"id": n, "title": f"Tea {n}", "tags": ["tea"]} for n in (1, 2)]
    assert call(client, "/v1/documents", documents=documents)["added"] == 2
    call(client, "add", item=1, value=5, scale=[1, 5])
    assert [hit["id"] for hit in call(client, "recommend")] == ["2"]
    assert call(client, "/v1/remove_documents", ids=[2])["removed"] == 1
    assert [hit["id"] for hit in call(client, "search_documents", query="tea")] == ["1"]


def test_any_id_is_a_user_of_its_own(client):
    users = [
        "a",
        "a/b",
        "/a",
        "a/",
        "a//b",
        "a/messages",
        "a/../b",
        "a%2Fb",
        "a?b#c",
        "a\nb",
        "名前",
        "a b+c",
        "..",
    ]
    paths = {user: f"/v1/users/{quote(user, safe='').replace('.', '%2E')}" for user in users}
    for user, path in paths.items():
        call(client, f"{path}/messages", **said(f"I am {user}"))
    for user, path in paths.items():
        assert [(e["user"], e["text"]) for e in call(client, f"{path}/events")] == [(user, f"I am {user}")]
    assert call(client, "/v1/users/a/b/events")[0]["user"] == "a/b"
    assert client.post("/v1/users/%FF/events").status_code == 400


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("search", "{}", "query: Field required"),
        ("search", '{"query": "a", "k": -1}', "k: Input should be greater"),
        ("search", '{"query": "a", "filters": {"colour": 1}}', "no field 'colour'"),
        ("search", '{"query": "a", "as_of": "soon"}', "as_of 'soon'"),
        ("search", '{"query": ', "not JSON"),
        ("search", "[]", "The body: Input should be"),
        ("search", "[" * 100_000, "parsing the body"),
        ("messages", '{"messages": [{"role": "x", "content": "a"}]}', "Message 1 has the role 'x'"),
        ("messages", '{"messages": [{"role": "user", "content": "\\ud800"}]}', "surrogate"),
        ("forget", '{"about": "a", "dryrun": true}', "dryrun: Extra inputs"),
        ("forget", "{}", "Say what to forget"),
        ("forget_user", '{"dry_run": true}', "dry_run: Extra inputs"),
        ("export", '{"path": "ana.json"}', "path: Extra inputs"),
        ("/v1/documents", '{"documents": "catalogue.csv"}', "documents: Input should be a valid list"),
        ("/v1/documents", '{"documents": [{"title": "a"}]}', "field 'id': missing"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_refused_with_its_cause(client, path, body, cause):
    url = path if path[0] == "/" else f"{ANA}/{path}"
    response = client.post(url, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert cause in response.json()["detail"]


class Streaming(Parrot):
    def stream(self, messages, max_tokens):
        for piece in self.replies:
            if isinstance(piece, Exception):
                raise piece
            yield Completion(piece)


def test_a_stream_has_the_pieces_and_then_the_answer(serve):
    response = serve(llm=Streaming(FIRST, "Three.")).post(f"{ANA}/ask_stream", json={"query": "Count"})
    *pieces, (name, answer) = server_events(response)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert (len(pieces), name) == (2, "answer")
    assert "".join(text for _, text in pieces) == answer["text"] == f"{FIRST}Three."


def test_a_dead_model_is_a_503_or_ends_the_stream_with_an_error(serve, caplog):
    dead = ModelError("It choked on my secret.")
    response = serve(llm=Streaming(dead)).post(f"{ANA}/ask_stream", json={"query": "my secret"})
    assert (response.status_code, response.json()) == (503, {"detail": str(dead)})
    response = serve(llm=Streaming(FIRST, dead)).post(f"{ANA}/ask_stream", json={"query": "my secret"})
    assert server_events(response)[-1] == ("error", {"detail": str(dead)})
    assert "a model failed" in caplog.text
    assert "secret" not in caplog.text


def test_a_busy_store_is_a_503_and_can_still_be_read(serve, tmp_path):
    client = serve(store=tmp_path / "users.db", settings=Settings(store_timeout=0.1))
    events = call(client, "messages", **said("One"))
    with closing(sqlite3.connect(tmp_path / "users.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        response = client.post(f"{ANA}/messages", json=said("Two"))
        assert (response.status_code, response.headers["retry-after"]) == (503, "5")
        assert call(client, "events") == events


def test_an_unforeseen_error_is_logged_without_its_message(serve, caplog):
    class Faulty(Scripted):
        def read(self, text):
            raise KeyError(text)

    response = serve(extractors=[Faulty()]).post(f"{ANA}/messages", json=said("my secret"))
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text + response.text


@pytest.mark.full
def test_schemathesis_finds_no_fault(serve, tmp_path):
    client = serve("key")
    client.post(f"{ANA}/messages", json=said("likes tea"), headers={"Authorization": "Bearer key"})
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json"]
    command += ["--header", "Authorization: Bearer key", "--phases=examples,fuzzing", "--max-examples=10"]
    # The schema cannot say which texts are times, roles or filters, so a body that fits it may be refused.
    command += ["--checks=all", "--exclude-checks=positive_data_acceptance", "--seed=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "generated" in done.stdout
