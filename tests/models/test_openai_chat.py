import threading

import pytest

from personagraph import InputError, ModelError, Settings, Usage
from personagraph.models import choose_llm
from tests.llm_server import failure, reply

HELLO = [{"role": "user", "content": "Hello"}]


def complete(timeout=10):
    return choose_llm("openai:some-model", Settings(llm_timeout=timeout)).complete(HELLO, max_tokens=50)


def test_a_local_server_needs_no_key_and_gets_max_tokens(llm_server):
    assert (complete().text, complete().usage) == ("Hello.", Usage(1, 120, 15))
    assert llm_server.requests[0] == {"model": "some-model", "messages": HELLO, "max_tokens": 50}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (failure(401), "rejected the key"),
        (failure(404), "was not found"),
        (failure(429), "rate limit"),
        (failure(400, "bad request by sk-secret"), "bad request"),
        ((200, {"hello": 1}), "did not send a chat completion"),
        ((200, b"<html>"), "failed"),
        (reply(None, refusal="I cannot."), "refused to answer: I cannot."),
    ],
)
def test_faults_are_explained_without_the_key(llm_server, monkeypatch, script, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    llm_server.script = script
    with pytest.raises(ModelError, match=cause) as error:
        complete()
    assert "sk-secret" not in str(error.value)


def test_a_silent_server_times_out(llm_server):
    released = threading.Event()
    llm_server.script = lambda _: released.wait() and (200, b"")
    with pytest.raises(ModelError, match="llm_timeout"):
        complete(timeout=0.05)
    released.set()


def test_a_dead_server_is_named(llm_server):
    llm_server.__exit__()
    with pytest.raises(ModelError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
        complete()


def test_with_neither_key_nor_server_nothing_is_sent(llm_server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(ModelError, match="needs OPENAI_API_KEY"):
        complete()


def test_an_unknown_provider_is_refused():
    with pytest.raises(InputError, match="openai:MODEL"):
        choose_llm("gpt-4", Settings())
