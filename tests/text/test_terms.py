"""Search terms, and keys for comparing names."""

import pytest

from personagraph.text.terms import condensed, phrase_key, terms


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. **Red dal**: it is a dal, with Łódź herbs.", "1 Red dal Łódź herbs"),
        ("It is.", "It is."),
        ("東京へ。", "東京へ。"),
    ],
)
def test_a_condensed_text_keeps_each_word_of_content_once(text, expected):
    assert condensed(text) == expected
