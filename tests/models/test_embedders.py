import sys

import numpy as np
import pytest

from personagraph import ModelError, PersonaGraphError
from personagraph.graphrag.context.packing import estimate_tokens
from personagraph.models import choose_embedder, embed
from tests.helpers import WordEmbedder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def test_the_default_puts_similar_meanings_close(models):
    dog, puppy, tax = embed(
        models["embedder"], ["I walk my dog.", "Taking the puppy outside", "Tax returns are due"]
    )
    assert dog @ dog == pytest.approx(1)
    assert dog @ puppy > dog @ tax + 0.2


def test_a_vector_does_not_depend_on_its_batch(models):
    alone = embed(models["embedder"], ["green tea"])[0]
    assert np.array_equal(alone, embed(models["embedder"], ["a much longer text " * 200, "green tea"])[1])


@pytest.mark.parametrize(
    "text",
    ["[12] 2024-03-01 user: I'm allergic to peanuts, unfortunately.", "私は寿司が好きです", "x7Kq9_Zt/3"],
)
def test_the_token_estimate_is_not_below_a_real_count(models, text):
    tokens = models["embedder"]._tokenizer.get().encode(text, add_special_tokens=False)
    assert estimate_tokens(text) >= len(tokens)


def test_an_embedder_that_gives_the_wrong_shape_is_named():
    class Broken(WordEmbedder):
        def embed(self, texts):
            return [1.0, 2.0]

    with pytest.raises(ModelError, match="'hashed-words' must give one finite vector a text"):
        embed(Broken(), ["a", "b"])


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(PersonaGraphError, match=r"pip install '\.\[sentence-transformers\]'"):
        embed(choose_embedder(MULTILINGUAL), ["a"])


@pytest.mark.full
def test_a_sentence_transformers_model_searches_across_languages(user_who_said):
    user = user_who_said(
        "Die Miete ist gestiegen.", "Mein Hund bellt nachts.", "Der Zug war zu spät.", embedder=MULTILINGUAL
    )
    assert user.search("my dog is noisy")[0].id == "m1"


@pytest.mark.full
def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="Could not load the embedder"):
        embed(choose_embedder(str(tmp_path)), ["a"])


def test_the_advice_for_a_damaged_model_names_the_file_behind_the_caches_link(tmp_path, monkeypatch):
    (tmp_path / "blob").write_text("damaged")
    (tmp_path / "link").symlink_to(tmp_path / "blob")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: str(tmp_path / "link"))
    with pytest.raises(ModelError, match=r"blob is damaged\. Delete it"):
        choose_embedder(None).embed(["Hello"])
