"""Splitting text into sentences and passages."""

from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph.text.passages import PASSAGE_BYTES, passages, sentences


def test_sentences_end_at_stops_but_not_at_titles_or_decimals():
    text = "Dr. Li paid 3.50 in 2020. Really?! Yes\n好。"
    assert [text[a:b] for a, b in sentences(text)] == ["Dr. Li paid 3.50 in 2020.", "Really?!", "Yes", "好。"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=8), st.integers(1, 40))
def test_passages_are_short_and_lose_no_character(parts, repeats):
    text = ". ".join(parts) * repeats
    pieces = [text[a:b] for a, b in passages(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece.encode()) <= PASSAGE_BYTES for piece in pieces)
