import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph.text.passages import PASSAGE_BYTES, passages, sentences
from personagraph.text.phrases import phrase_key
from personagraph.text.terms import terms


def test_sentences_end_at_stops_but_not_at_titles_or_decimals():
    text = "Dr. Li paid 3.50 in 2020. Really?! Yes\n好。"
    assert [text[a:b] for a, b in sentences(text)] == ["Dr. Li paid 3.50 in 2020.", "Really?!", "Yes", "好。"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=8), st.integers(1, 40))
def test_passages_are_short_and_lose_no_character(parts, repeats):
    text = ". ".join(parts) * repeats
    pieces = [text[a:b] for a, b in passages(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece.encode()) <= PASSAGE_BYTES for piece in pieces)


def test_terms_are_stems_without_stop_words_or_accents():
    assert terms("The cafés were running C++ 🍣") == ["cafe", "run", "c++", "🍣"]


def test_unspaced_scripts_match_by_characters_and_pairs():
    assert set(terms("寿司")) <= set(terms("私は寿司が好きです"))


@pytest.mark.parametrize(
    "spellings",
    [
        ("ACME", "Acme's", "the Acme"),
        ("movie", "Movies"),
        ("berry", "berries"),
        ("tomato", "tomatoes"),
        ("shoe", "shoes"),
        ("peach", "peaches"),
    ],
)
def test_spellings_of_one_thing_share_a_key(spellings):
    assert len(set(map(phrase_key, spellings))) == 1


@pytest.mark.parametrize(
    "pair", [("Gate 14", "Gate 15"), ("Oman", "Roman"), ("news", "new"), ("C++", "C#"), ("🍣", "🍕")]
)
def test_different_things_keep_their_own_keys(pair):
    assert len(set(map(phrase_key, pair))) == 2
