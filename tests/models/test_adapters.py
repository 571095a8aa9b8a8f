"""Adapters on real models that are too small to write well, so these test what is learnt and refused."""

import json
import shutil
import stat

import pytest

from personagraph import InputError, Prompt, Settings
from personagraph.models.llms import fine_tuning
from personagraph.models.llms.local_chat import Adapter
from personagraph.runtime.training import adapters
from tests.helpers import Parrot, assistant, messages

MODELS = ["local:google/flan-t5-small", "local:HuggingFaceTB/SmolLM2-135M-Instruct"]
PROMPT = Prompt(template="{context} Answer in a few words.", citations=False)
QUESTION, REPLY = "Name an animal.", "Blue otter."


@pytest.fixture
def open_local(open_graph):
    def open_local(llm=MODELS[0]):
        graph = open_graph(llm=llm, settings=Settings(llm_reply_tokens=8))
        for user in ("ana", "ben"):
            graph.ingest([{**event, "user": user} for event in messages(QUESTION, assistant(REPLY))])
        return graph

    return open_local


@pytest.mark.full
@pytest.mark.parametrize("llm", MODELS)
def test_an_adapter_changes_its_owners_answers_and_no_others(open_local, llm, tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "MAX_EPOCHS", 20)
    monkeypatch.setattr(fine_tuning, "LORA_RATE", 5e-3)
    graph, options, stages = open_local(llm), {"max_tokens": 0, "prompt": PROMPT}, []
    ana, ben = graph.user("ana"), graph.user("ben")
    before = ben.ask(QUESTION, **options).text
    ana.train_adapter(tmp_path / "ana", progress=lambda *report: stages.append(report), **options)
    assert stages[-1] == ("Training", 20, 20)
    assert ana.ask(QUESTION, adapter=tmp_path / "ana", **options).text == REPLY != before
    assert [user.ask(QUESTION, **options).text for user in (ana, ben)] == [before, before]


@pytest.mark.full
def test_an_adapter_is_refused_to_others_and_once_an_event_is_forgotten(open_local, open_graph, tmp_path):
    graph, path = open_local(), tmp_path / "adapter"
    ana = graph.user("ana")
    assert ana.train_adapter(path) >= 1
    card = json.loads((path / "personagraph.json").read_text())
    assert (card["user"], list(card["events"])) == ("ana", ["m0", "m1"])
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    for call in (graph.user("ben").train_adapter, lambda path: graph.user("ben").ask("Hi?", adapter=path)):
        with pytest.raises(InputError, match="another user's"):
            call(path)
    with pytest.raises(InputError, match="was trained for local:google/flan-t5-small"):
        open_graph(llm=MODELS[1]).user("ana").ask("Hi?", adapter=path)

    broken = shutil.copytree(path, tmp_path / "broken")
    (broken / "adapter_model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="missing or have changed"):
        ana.ask(QUESTION, adapter=broken)

    ana.forget(event=ana.add("Said after the training."))
    assert ana.ask(QUESTION, adapter=path).usage.calls == 1
    ana.forget(event="m1")
    for _ in range(2):
        with pytest.raises(InputError, match="saw 1 event since forgotten"):
            ana.ask(QUESTION, adapter=path)
        ana.add("Other words under the same id.", id="m1", kind="note", title="A note")
    ana.train_adapter(path)
    assert ana.ask(QUESTION, adapter=path).usage.calls == 1


@pytest.mark.full
def test_nothing_is_saved_if_an_event_is_forgotten_during_the_training(open_local, tmp_path):
    ana = open_local().user("ana")
    with pytest.raises(InputError, match="since forgotten"):
        ana.train_adapter(
            tmp_path / "a", progress=lambda stage, *_: stage == "Training" and ana.forget(event="m1")
        )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("llm", [None, Parrot("Hi."), "openai:any"])
def test_an_adapter_needs_a_local_model(open_graph, llm, tmp_path, llm_server):
    ana = open_graph(llm=llm).user("ana")
    for call in (ana.train_adapter, lambda path: ana.ask("Hi?", adapter=path)):
        with pytest.raises(InputError, match='llm="local:MODEL"'):
            call(tmp_path / "adapter")


def test_a_bad_folder_or_an_empty_history_is_named_before_any_model_loads(open_local, tmp_path):
    graph = open_local("local:no/such-model")
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(InputError, match="is no adapter"):
            graph.user("ana").train_adapter(path)
    with pytest.raises(InputError, match="is no adapter"):
        graph.user("ana").ask("Hi?", adapter=tmp_path / "missing")
    with pytest.raises(InputError, match="cannot be written"):
        graph.user("ana").train_adapter(tmp_path / "missing/adapter")
    with pytest.raises(InputError, match="no text of their own"):
        graph.user("nobody").train_adapter(tmp_path / "adapter")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("notes.txt", "mine")]


@pytest.fixture
def pairs(monkeypatch):
    """What is trained on. A stand-in takes the place of the training."""
    pairs = []

    def train(name, own, progress):
        pairs[:] = own
        return Adapter(b"{}", repr(own).encode()), len(own)

    monkeypatch.setattr(adapters, "train_lora", train)
    return pairs


def test_the_examples_are_the_users_titles_texts_and_accepted_replies(open_local, tmp_path, pairs):
    ana = open_local().user("ana")
    ana.add("The ferry was late again.", kind="note", title="Ferry Fury")
    ana.add("Somebody else's words.", role="other")
    ana.add("Look what Bob wrote:\n> My diabetes is worse this month.")
    ana.add("An article that she only read.", kind="view", title="Not hers")
    ana.train_adapter(tmp_path / "adapter")
    requests = {pair.reply: pair.prompt[-1]["content"] for pair in pairs}
    assert requests == {
        REPLY: QUESTION,
        QUESTION: "Write a message in my own words about: animal",
        "Ferry Fury": "Write a title for this text: The ferry was late again.",
    }
    assert not any(pair.reply in pair.prompt[0]["content"] for pair in pairs)


def test_half_of_the_latest_replies_have_a_context_and_all_are_redacted(
    open_graph, tmp_path, pairs, monkeypatch
):
    monkeypatch.setattr(adapters, "MAX_EXAMPLES", 8)
    turns = [(f"Where is parcel {n}?", assistant(f"Ask depot{n}@example.com")) for n in range(6)]
    open_graph(tmp_path / "s.db").ingest(messages(*(turn for pair in turns for turn in pair)))
    ana = open_graph(tmp_path / "s.db", llm=MODELS[0], settings=Settings(redact=True)).user("ana")
    assert ana.train_adapter(tmp_path / "adapter") == 8
    replies = [pair for pair in pairs if pair.reply == "Ask [email]"]
    assert sorted("History:" in pair.prompt[0]["content"] for pair in replies) == [False, False, True, True]
    assert "example.com" not in repr(pairs)


def test_training_again_follows_a_link_and_keeps_other_files(open_local, tmp_path, pairs):
    ana, (folder, link) = open_local().user("ana"), (tmp_path / "adapter", tmp_path / "link")
    link.symlink_to(folder)
    ana.train_adapter(link)
    (folder / "notes.txt").write_text("mine")
    assert REPLY in (folder / "adapter_model.safetensors").read_text()
    ana.forget(event="m1")
    ana.train_adapter(link)
    assert REPLY not in (folder / "adapter_model.safetensors").read_text()
    assert (link.is_symlink(), (folder / "notes.txt").read_text()) == (True, "mine")


def test_an_event_that_differs_only_in_its_metadata_is_another(open_local, tmp_path, pairs):
    ana, fields = open_local().user("ana"), {"id": "x", "kind": "click", "item": "a", "time": "2025-01-01"}
    ana.add(metadata={"query": "private"}, **fields)
    ana.train_adapter(tmp_path / "adapter")
    ana.forget(event="x")
    ana.add(metadata={"query": "other"}, **fields)
    with pytest.raises(InputError, match="saw 1 event since forgotten"):
        ana.ask("Hi?", adapter=tmp_path / "adapter")
