import json

import pytest

from personagraph import PersonaGraphError
from personagraph.evaluation import evaluate
from personagraph.evaluation.datasets.preferences import Label
from personagraph.evaluation.preferences import Counts, count_matches, word_set


def test_matches_are_counted_by_the_protocol():
    claims = [
        ("tomato", "like"),
        ("spicy food", "like"),
        ("spicy", "dislike"),
        ("olives", "like"),
        ("golf", "like"),
        ("alone", "like"),
    ]
    labels = [
        Label("The tomatoes", "like"),
        Label("spicy", "dislike"),
        Label("olives", "dislike"),
        Label("rice", "like"),
        Label("unsaid", "like"),
        Label("alone", None),
    ]
    counts = count_matches(
        [(word_set(target), sign) for target, sign in claims], labels, [word_set("tomato spicy olive rice")]
    )
    assert counts == Counts(
        stated=4, found=2, wrong_sign=1, dislikes=2, dislikes_found=1, extracted=6, confirmed=3
    )


def test_laps_is_scored_from_its_own_format(tmp_path):
    dialogue = [
        {"role": "Assistant", "message": "Hello."},
        {"role": "User", "message": "I love pasta. We had soup."},
    ]
    worker = {
        "worker_id": "1",
        "topic": "recipe",
        "sessions": [{"dialogue": dialogue, "preferences": {"dish_like": ["pasta", "soup"]}}],
    }
    (tmp_path / "recipe_dataset_val.json").write_text(json.dumps([worker]))
    figures = evaluate("laps", tmp_path).figures["personagraph"]
    assert [figures[name].value for name in ("precision", "recall", "F1")] == pytest.approx([1, 0.5, 2 / 3])


@pytest.mark.parametrize(
    ("dataset", "content", "cause"),
    [
        ("laps", '{"a": 1}', "not in LAPS's original format"),
        ("laps", "[]", "holds no"),
        ("imagenet", "", "Unknown data set"),
    ],
)
def test_bad_input_is_named(tmp_path, dataset, content, cause):
    (tmp_path / "data.json").write_text(content)
    with pytest.raises(PersonaGraphError, match=cause):
        evaluate(dataset, tmp_path / "data.json")
