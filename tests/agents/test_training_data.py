import json

import pytest

from personagraph import PersonaGraphError, Prompt
from tests.helpers import assistant, messages


@pytest.fixture
def exported(graph, tmp_path):
    def exported(**options):
        count = graph.user("ana").export_training_data(tmp_path / "out.jsonl", **options)
        records = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
        assert count == len(records)
        return records

    return exported


@pytest.mark.real_models("nlp", "reader")
def test_an_example_is_grounded_only_in_what_came_before(graph, exported):
    graph.ingest(
        messages("I love jazz.", "What should I play?", assistant("Some Coltrane."), "I love opera.")
    )
    ((system, question, reply),) = (record["messages"] for record in exported())
    assert "likes jazz" in system["content"]
    assert not any(later in system["content"] for later in ("opera", "Coltrane"))
    assert (question["content"], reply) == (
        "What should I play?",
        {"role": "assistant", "content": "Some Coltrane."},
    )


def test_feedback_gives_pairs_in_both_shapes(graph, exported):
    graph.add_documents([{"id": "a", "title": "Jazz piano"}, {"id": "b", "title": "Jazz drums"}])
    session = graph.user("ana").session()
    good, bad = session.search("jazz")
    session.click(good)
    session.feedback(bad, helpful=False)
    (trl,), (openai,) = exported(format="trl-dpo"), exported(format="openai-dpo")
    assert (trl["prompt"][-1]["content"], trl["chosen"][0]["content"]) == ("jazz", good.text)
    assert trl["rejected"] == [{"role": "assistant", "content": bad.text}]
    assert openai == {
        "input": {"messages": trl["prompt"]},
        "preferred_output": trl["chosen"],
        "non_preferred_output": trl["rejected"],
    }


def test_a_rejected_reply_is_no_example(graph, exported):
    graph.ingest(messages("What should I play?", assistant("Some Coltrane.")))
    session = graph.user("ana").session()
    session.feedback(session.search("Coltrane")[0], helpful=False)
    assert exported() == []


def test_a_bad_format_or_folder_is_named(graph, tmp_path):
    with pytest.raises(PersonaGraphError, match="format is one of"):
        graph.user("ana").export_training_data(tmp_path / "x", format="csv")
    with pytest.raises(PersonaGraphError, match="cannot be written"):
        graph.user("ana").export_training_data(tmp_path / "missing/x")


@pytest.mark.full
@pytest.mark.parametrize(("format", "method"), [("chat", "SFT"), ("trl-dpo", "DPO")])
def test_trl_trains_on_the_exported_file(graph, tmp_path, format, method):
    import datasets
    import trl

    graph.add_documents([{"id": "a", "title": "Jazz piano"}, {"id": "b", "title": "Jazz drums"}])
    session = graph.user("ana").session()
    good, bad = session.search("jazz")
    session.click(good)
    session.feedback(bad, helpful=False)
    file = tmp_path / "examples.jsonl"
    graph.user("ana").export_training_data(file, format=format, prompt=Prompt(template="{context}"))
    examples = datasets.Dataset.from_json(str(file), cache_dir=tmp_path / "cache")
    options = {"max_steps": 1, "use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"}
    config = getattr(trl, f"{method}Config")(tmp_path / "out", **options)
    trainer = getattr(trl, f"{method}Trainer")(
        "HuggingFaceTB/SmolLM2-135M-Instruct", args=config, train_dataset=examples
    )
    assert 0 < trainer.train().training_loss < 20


def test_a_low_mark_on_a_scale_rejects_a_hit(graph, exported):
    graph.add_documents([{"id": "a", "title": "Jazz piano"}])
    graph.user("ana").add(kind="feedback", item="a", value=1, scale=(1, 5), metadata={"query": "jazz"})
    assert exported() == []
