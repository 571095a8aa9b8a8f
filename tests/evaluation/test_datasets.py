"""Tiny made-up files in each data set's original format."""

import json

import pytest

from personagraph import PersonaGraphError
from personagraph.evaluation import evaluate
from personagraph.evaluation.datasets.prediction import load_headlines
from personagraph.evaluation.datasets.retrieval import load_locomo
from personagraph.indexing.analyser import Analyser


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(
            "\n".join(map(json.dumps, content)) if name.endswith("l") else json.dumps(content)
        )
        return tmp_path / name

    return write


def values(report, system="personagraph"):
    return {metric: figure.value for metric, figure in report.figures[system].items()}


@pytest.fixture
def locomo(write):
    turns = [
        {"speaker": "Al", "dia_id": "D1:1", "text": "Hi!"},
        {"speaker": "Bo", "dia_id": "D1:2", "text": "I bought a canoe.", "blip_caption": "a boat"},
    ]
    conversation = {"speaker_a": "Al", "session_1": turns, "session_1_date_time": "1:56 pm on 8 May, 2023"}
    qa = [
        {"question": "What did Bo buy?", "evidence": [evidence], "category": category}
        for evidence, category in [("D1:2", 4), ("D1:2", 5), ("D9:9", 1)]
    ]
    return write("locomo.json", [{"sample_id": "c", "conversation": conversation, "qa": qa}])


def test_locomo_follows_its_protocol(locomo):
    data = load_locomo(locomo)
    assert [(e["role"], e["text"], f"{e['time']:%T}") for e in data.events] == [
        ("user", "Hi!", "13:56:00"),
        ("other", "I bought a canoe. [image: a boat]", "13:56:01"),
    ]
    assert len(data.questions) == 1


def test_a_report_has_baselines_and_ablations_and_reuses_its_graphs(locomo, monkeypatch):
    evaluate("locomo", locomo)
    monkeypatch.setattr(Analyser, "analyse", lambda *_: pytest.fail("built again"))
    report = evaluate("locomo", locomo, ablate=True)
    assert {"BM25", "dense", "hybrid", "without pagerank", "without the graph"} < set(report.figures)
    assert values(report) == dict.fromkeys(
        ["recall@10", "MRR", "nDCG@10", "sessions@5", "sessions@10", "in context", "recall: 4 one fact"], 1
    )


def test_longmemeval(write):
    session = [
        {"role": "user", "content": "My canoe is red.", "has_answer": True},
        {"role": "assistant", "content": " "},
        {"role": "assistant", "content": "Nice."},
    ]
    record = {
        "question_id": "q",
        "question": "What colour is my canoe?",
        "question_type": "t",
        "haystack_dates": ["2023/08/11 (Fri) 15:58"],
        "haystack_sessions": [session],
    }
    assert values(evaluate("longmemeval", write("lme.jsonl", [record])))["MRR"] == 1


def test_personabench_counts_sessions_and_leaves_out_the_subjective(write, tmp_path):
    time = "2024/Oct/14/09:14 AM"
    chat = {"time": time, "segment_id": "1", "conversation": [{"role": "Al", "content": "It rained."}]}
    bought = {
        "time": time,
        "segment_id": "2",
        "purchase_history": [{"title": "Canoe", "description": "A boat.", "categories": ["Sport"]}],
    }
    for name, data in {
        "conversation": [{"Conversations": [chat]}],
        "purchase_history": [bought],
        "user_ai_interaction": [],
    }.items():
        write(f"private_data/noise_0.0/{name}_data_all.json", [{"Name": "Al", "Data": data}])
    write(
        "eval_info/eval_info_all.json",
        [
            {
                "Name": "Al",
                "Eval_Info": {"qa": [{"q_id": "a", "type": "Basic"}, {"q_id": "b", "type": "Subjective"}]},
            }
        ],
    )
    write(
        "eval_info/qa_gt_context_all_noise_0.0.json",
        [
            {"q_id": id, "question": "Which boat?", "segment_id": {"canoe": ["2"], "raft": ["9"]}}
            for id in "ab"
        ],
    )
    report = evaluate("personabench", tmp_path)
    assert (report.title, values(report)["recall@5"], values(report)["MRR"]) == (
        "PersonaBench, 1 questions",
        0.5,
        1,
    )


def test_prefeval_wants_the_preference_and_not_only_its_turn(write, tmp_path):
    said = {"I dislike cruises.": "I hate cruises.", "I avoid flying.": "Flying again tomorrow."}
    write(
        "travel.json",
        [
            {
                "preference": p,
                "question": "Plan a trip.",
                "conversation": {"0": {"user": text, "assistant": "OK."}},
            }
            for p, text in said.items()
        ],
    )
    report = evaluate("prefeval", tmp_path)
    assert (list(values(report).values()), list(values(report, "dense").values())) == ([0.5, 1, 0.5], [1, 1])


@pytest.mark.parametrize(
    ("field", "given", "truth", "expected"),
    [
        ("category", "sports", "sports", {"accuracy": 1, "macro F1": 1}),
        ("score", "4", "2", {"MAE": 2, "RMSE": 2}),
        ("title", "Late goal", "Late win", {"ROUGE-1": 0.5, "ROUGE-L": 0.5}),
    ],
)
def test_lamp_is_scored_as_its_task_needs(write, field, given, truth, expected):
    write("dev_outputs.json", {"task": "LaMP_2", "golds": [{"id": "1", "output": truth}]})
    record = {
        "id": "1",
        "input": "Do this. article: A goal",
        "profile": [{"id": "p", "text": "They scored.", field: given}],
    }
    assert values(evaluate("lamp", write("dev_questions.json", [record]))) == expected


@pytest.fixture
def articles(write, monkeypatch):
    monkeypatch.setattr("personagraph.evaluation.datasets.prediction.HEADLINE_AUTHORS", 1)
    records = [
        {
            "authors": author,
            "date": f"2022-01-{20 - day}",
            "headline": f"Storm {day} Hits Coast",
            "short_description": f"Storm number {day} came ashore.",
        }
        for day, author in enumerate(["Al", "Al", "Al", "Bo", "Bo", "Al and Bo", ""])
    ]
    return write("news.jsonl", records)


def test_the_shared_headline_model_sees_nothing_by_a_scored_author(articles):
    data = load_headlines(articles)
    assert [(row["user"], row["title"]) for row in data.questions] == [("Al", "Storm 0 Hits Coast")]
    assert [row["user"] for row in data.shared] == ["Bo", "Bo"]
    assert "Storm 0 Hits Coast" not in [row["title"] for row in data.events]


@pytest.mark.full
def test_headlines_are_scored_for_each_system_and_in_pairs(articles):
    report = evaluate("headlines", articles)
    systems = ["no history", "flat retrieval", "personagraph", "adapter", "both"]
    assert list(report.figures)[:5] == systems
    none, both = (values(report, system)["ROUGE-1"] for system in ("no history", "both"))
    assert none > 0
    assert values(report, "both less no history")["ROUGE-1"] == pytest.approx(both - none)


def test_themes(write):
    sections = {"SPORTS": "The team won football match {}", "FOOD & DRINK": "A recipe for tomato soup {}"}
    rows = [
        {"category": c, "headline": text.format(n), "short_description": ""}
        for c, text in sections.items()
        for n in range(8)
    ]
    assert values(evaluate("themes", write("news.jsonl", rows))) == pytest.approx(
        {"NMI": 1, "sections covered": 2}
    )


def test_your_own_questions_run_on_your_own_store(write, sample_store):
    question = {"user": "ana", "question": "What is my dog called?", "evidence": ["ana-10"]}
    assert values(evaluate("questions", write("q.jsonl", [question]), store=sample_store))["recall@10"] == 1
    with pytest.raises(PersonaGraphError, match="has no event 'gone'"):
        evaluate("questions", write("q.jsonl", [{**question, "evidence": "gone"}]), store=sample_store)
    with pytest.raises(PersonaGraphError, match="line 1, field 'evidence'"):
        evaluate("questions", write("q.jsonl", [{**question, "evidence": []}]), store=sample_store)
    with pytest.raises(PersonaGraphError, match="--store"):
        evaluate("questions", write("q.jsonl", [question]))
