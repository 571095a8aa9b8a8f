"""Real models that are too small to give good answers, so these test the plumbing."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from personagraph import ModelError, Prompt, Settings
from personagraph.models import choose_llm
from personagraph.models.llms import chat as llm
from tests.helpers import messages
from tests.models.gguf_model import write_gguf

pytestmark = [pytest.mark.full, pytest.mark.real_models]

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the name of my dog?"


@pytest.fixture(autouse=True)
def short_replies(monkeypatch):
    monkeypatch.setattr(llm, "REPLY_TOKENS", 12)


@pytest.fixture(params=["transformers", "llama.cpp"])
def model_server(request, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT_MODEL]
    if request.param == "llama.cpp":
        assert shutil.which("llama-server"), "Install llama.cpp: micromamba install -c conda-forge llama.cpp"
        model = write_gguf(CHAT_MODEL, tmp_path / "model.gguf")
        command = [
            "llama-server",
            "--model",
            model,
            "--ctx-size",
            "2048",
            "--parallel",
            "1",
            "--threads",
            "1",
        ]
    command += ["--host", "127.0.0.1"]
    quiet = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen([*command, "--port", str(port)], env=quiet, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not is_healthy(port):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield request.param
    finally:
        server.kill()
        server.wait()


def is_healthy(port):
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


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


@pytest.mark.parametrize("model_server", ["llama.cpp"], indirect=True)
def test_llama_cpp_takes_the_schema_and_its_small_window_loses_no_event(open_graph, model_server):
    graph = open_graph(llm="openai:any", extractors="llm", settings=Settings(llm_reply_tokens=40))
    report = graph.ingest(messages("I love otters.", "7 1 " * 1900))
    assert (report.added, report.usage.completion_tokens > 0) == (2, True)
    assert "'m1' of 'ana': The model 'any'" in report.problems[-1]
    assert "cannot read so long a prompt" in report.problems[-1]


def test_a_local_chat_model_answers_and_refuses_too_long_a_prompt(user_who_said):
    user = user_who_said("My dog is Biscuit.", llm=f"local:{CHAT_MODEL}")
    check_answers(user)
    with pytest.raises(ModelError, match="Lower max_tokens"):
        user.ask_stream(QUESTION, prompt=Prompt(role="word " * 9000)).answer  # noqa: B018


def test_a_local_encoder_decoder_reads_the_context(user_who_said):
    user = user_who_said("My dog is called Biscuit.", llm="local:google/flan-t5-small")
    assert "Biscuit" in user.ask(QUESTION, prompt=Prompt(template="{context}")).text


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="Could not load the LLM"):
        choose_llm(f"local:{tmp_path}", Settings()).complete([], max_tokens=1)
