import shutil

import numpy as np
import pytest

from personagraph import Event, InputError, ModelError, PersonaGraph, Turn
from personagraph.extractors import BuiltinExtractor
from personagraph.extractors.statements.spans import MIN_TO_KEEP
from personagraph.models import Pipeline
from personagraph.models.onnx import load_tokenizer
from personagraph.models.reader import Reader
from personagraph.models.reader.gate import ALWAYS, FEATURES, gate_inputs, gated
from personagraph.models.reader.tagger import BUILT_IN
from personagraph.models.reader.windows import CONTEXT_TOKENS, WINDOW_TOKENS, windows
from tests.helpers import WordEmbedder, tastes

MINUTES = "The committee noted the report and agreed to meet again in the spring. "


def test_a_span_has_its_relation_its_place_and_its_owner(models):
    text = "I left Acme, and my sister lives in Oslo."
    spans = [span for span in models["reader"].read("", text).spans if span.confidence >= MIN_TO_KEEP]
    assert [(s.relation, text[slice(*s.span)], s.owner, s.ended > 0.5) for s in spans] == [
        ("works_at", "Acme", None, True),
        ("has_person", "sister", None, False),
        ("lives_in", "Oslo", "sister", False),
    ]


def test_a_message_is_read_alike_in_any_batch(models):
    texts = ["I love jazz.", MINUTES * 9, "My son can't have eggs, sadly.", "ok"]
    turns = [Turn(Event(user="ana", text=text)) for text in texts]
    extractor = BuiltinExtractor(Pipeline("blank:en"), models["reader"])
    together = extractor.extract(turns)
    assert together == [extractor.extract([turn])[0] for turn in turns]
    assert together[0].signals
    assert together[2].claims


@pytest.mark.parametrize("text", [MINUTES * 40, "word " * 700, "a\nb\n" * 300])
def test_windows_are_bounded_and_hold_each_token_once(text):
    tokenizer = load_tokenizer(BUILT_IN / "tokenizer.json", "")
    parts = list(windows(tokenizer, "And then?", text))
    own = [id for window in parts for id in window.ids[window.start : -1]]
    assert own == tokenizer.encode(text.replace("\n", "¶"), add_special_tokens=False).ids
    assert max(len(window.ids) for window in parts) <= WINDOW_TOKENS + CONTEXT_TOKENS + 3


@pytest.mark.real_models("reader")
@pytest.mark.parametrize("filler", [MINUTES, MINUTES.replace(".", ",")])
def test_all_of_a_long_message_is_read(user_who_said, filler):
    user = user_who_said(f"{filler * 360}\nI'm allergic to kiwi.")
    assert [(p.target, p.constraint) for p in user.preferences()] == [("kiwi", True)]


def test_the_gate_blanks_sentences_but_keeps_offsets_and_what_a_pronoun_points_to():
    weights = np.zeros(FEATURES)
    weights[list({*next(gate_inputs("", "sails")).features} - {*next(gate_inputs("", "x")).features})] = 1
    weights[ALWAYS] = -0.5
    text = "It rained. Bo came by. He sails. Bye."
    assert gated(weights, "Hello.", text) == ("", "           Bo came by. He sails.")


@pytest.mark.real_models("reader")
@pytest.mark.parametrize(
    "text",
    [
        "Ich wohne in Hamburg und ich hasse Oliven.",
        "J'adore le jazz et je travaille chez Renault.",
        "Soy alérgica a los cacahuetes y vivo en Sevilla.",
        "Mieszkam w Krakowie i lubię pierogi.",
        "Я живу в Казани и люблю jazz.",
        "私は寿司が大好きです。",
    ],
)
def test_other_languages_give_no_guesses(user_who_said, text):
    user = user_who_said(text)
    assert (user.preferences(history=True), user.facts(history=True)) == ([], [])


def test_the_weights_are_small_enough_to_ship():
    assert sum(file.stat().st_size for file in BUILT_IN.iterdir()) < 25_000_000


def test_a_folder_can_stand_for_the_built_in_reader(tmp_path):
    folder = shutil.copytree(BUILT_IN, tmp_path / "mine")
    (folder / "reader.json").write_text((folder / "reader.json").read_text() + "\n")
    assert Reader(folder).name != Reader().name
    with PersonaGraph(":memory:", embedder=WordEmbedder(), nlp="blank:en", reader=folder) as graph:
        graph.user("ana").add("I love jazz.")
        assert tastes(graph.user("ana").preferences()) == {("like", "jazz")}


def test_a_folder_without_a_reader_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no reader"):
        PersonaGraph(":memory:", reader=tmp_path)


@pytest.mark.parametrize("name", ["reader.onnx", "tokenizer.json", "gate.npy"])
def test_a_damaged_file_is_named(tmp_path, name):
    folder = shutil.copytree(BUILT_IN, tmp_path / "mine")
    (folder / name).write_bytes(b"damaged")
    with pytest.raises(ModelError, match=name):
        Reader(folder).read("", "I love jazz.")
