"""Real models that are too small to give good answers, so these test the plumbing."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from personagraph import PersonaGraphError, Prompt, Settings
from personagraph.models import choose_llm, llm

pytestmark = pytest.mark.full

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the name of my dog?"


@pytest.fixture(autouse=True)
def short_replies(monkeypatch):
    monkeypatch.setattr(llm, "REPLY_TOKENS", 12)


@pytest.fixture
def model_server(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT_MODEL, "--host", "127.0.0.1"]
    quiet = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen([*command, "--port", str(port)], env=quiet, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not is_listening(port):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def check_answers(user):
    stream = user.ask_stream(QUESTION)
    assert "".join(stream).strip()
    for answer in (user.ask(QUESTION), stream.answer):
        assert answer.usage.prompt_tokens > 50
        assert 0 < answer.usage.completion_tokens <= 12


def test_a_real_model_server_answers_whole_and_streamed(user_who_said, model_server):
    check_answers(
        user_who_said("My dog is Biscuit.", llm=f"openai:{CHAT_MODEL}", settings=Settings(llm_timeout=300))
    )


def test_a_local_chat_model_answers_and_refuses_too_long_a_prompt(user_who_said):
    user = user_who_said("My dog is Biscuit.", llm=f"local:{CHAT_MODEL}")
    check_answers(user)
    with pytest.raises(PersonaGraphError, match="Lower max_tokens"):
        user.ask_stream(QUESTION, prompt=Prompt(role="word " * 9000)).answer  # noqa: B018


def test_a_local_encoder_decoder_reads_the_context(user_who_said):
    user = user_who_said("My dog is called Biscuit.", llm="local:google/flan-t5-small")
    assert "Biscuit" in user.ask(QUESTION, prompt=Prompt(template="{context}")).text


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(PersonaGraphError, match="Could not load the LLM"):
        choose_llm(f"local:{tmp_path}", Settings()).complete([], max_tokens=1)
