"""Whether a text names a subject, for `forget(about=...)`. That is final, so both kinds of error matter."""

import html
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import regex

from personagraph.text.passages import SENTENCE_END
from personagraph.text.terms import STOPWORDS, UNSPACED, stems

DETERMINERS = ("my", "our", "the", "a", "an")
# A hashtag in one case, such as #teamtomas, is searched for a subject of at least this length.
MIN_EMBEDDED_LENGTH = 4

_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]++(?:\+\+|#(?!\w))?", regex.VERSION1)
_NO_WORDS = regex.compile(rf"[{UNSPACED}]|^[\W_]*$")
_IGNORED = regex.compile(r"\p{Cf}|(?<=\p{Latin})\p{M}+|(?<=\w)(?i:['’](?:s|d|m|t|ll|re|ve))\b")
_CASE_CHANGE = regex.compile(r"(?<=\p{Ll}{2})(?<!\bMac)(?=\p{Lu})|(?<=\p{L}{3})(?=\d)|(?<=\d)(?=\p{L}{3})")
_HANDLE = regex.compile(r"(?<=[#@/])(?:[\p{Ll}\d]++|[\p{Lu}\d]++)\b")


class _Word(NamedTuple):
    written: str
    folded: str
    stem: str


class Subject:
    """A name or a phrase. A text names it if it has its words together, in any inflection.

    - A phrase with a letter for a word ("vitamin D"), or of stop words alone ("The Who"), must be exact.
    - Any other may be reordered, with stop words between: "trip to Japan" finds "my Japan trip".
    - If it is all in lower case, one more word may stand between: "surgery on my left knee".
    """

    def __init__(self, phrase: str) -> None:
        self._phrase = _plain(phrase).strip()
        words = _words(self._phrase)
        self._is_stop_words = all(word.folded in STOPWORDS for word in words)
        if not self._is_stop_words and words[0].folded in DETERMINERS:
            del words[0]
        self._joined = "".join(word.folded for word in words)
        ends_in_a = bool(words) and words[-1].folded == "a"
        self._is_exact = self._is_stop_words or len(words) == 1 or ends_in_a or any(map(_is_label, words))
        self._words = words if self._is_exact else [word for word in words if word.folded not in STOPWORDS]
        self._max_between = int(self._phrase.islower())

    def is_named_in(self, text: str) -> bool:
        for variant in {_plain(text), _plain(html.unescape(unquote(text)))}:
            if _NO_WORDS.search(self._phrase):
                if self._phrase.casefold() in variant.casefold():
                    return True
            elif self._is_in_handle(variant) or any(map(self._is_in, self._sentences(variant))):
                return True
        return False

    def _sentences(self, text: str) -> Iterator[list[_Word]]:
        """The words as they are, and with "TeamTomas" split. Only a loose match stops at a sentence's end."""
        for variant in {text, _CASE_CHANGE.sub(" ", text)}:
            is_whole = self._is_exact or SENTENCE_END.search(self._phrase)
            yield from map(_words, [variant] if is_whole else SENTENCE_END.split(variant.replace("\n", " ")))

    def _is_in_handle(self, text: str) -> bool:
        handles = _HANDLE.findall(text) if len(self._joined) >= MIN_EMBEDDED_LENGTH else []
        return any(
            h.casefold().startswith(self._joined) or h.casefold().endswith(self._joined) for h in handles
        )

    def _is_in(self, words: Sequence[_Word]) -> bool:
        if len(self._words) > 1 and not self._is_stop_words and any(w.folded == self._joined for w in words):
            return True
        if self._is_exact:
            return any(self._starts_at(words, start) for start in range(len(words)))
        content = [word for word in words if word.folded not in STOPWORDS]
        size = len(self._words) + self._max_between
        windows = (content[start : start + size] for start in range(len(content)))
        return any(all(any(self._same(own, word) for word in w) for own in self._words) for w in windows)

    def _starts_at(self, words: Sequence[_Word], position: int) -> bool:
        for own in self._words:
            ahead = words[position : position + 8]
            if own is not self._words[0] and _is_label(own):
                position += _place_in_list(own, ahead)
            if position >= len(words) or not self._same(own, words[position]):
                return False
            position += 1
        return True

    def _same(self, own: _Word, word: _Word) -> bool:
        """Two names must agree in more than their stems: Mary is not Marie. "Will" is not "will"."""
        if self._is_stop_words and len(self._joined) > 1:
            return own.folded == word.folded and (self._phrase.islower() or not word.written.islower())
        if own.folded == word.folded or word.folded == f"{own.folded}s":
            return True
        return own.stem == word.stem and (own.written.islower() or word.written.islower())


def _plain(text: str) -> str:
    """The text without accents, invisible characters, possessives and contractions."""
    return unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text)))


def _words(text: str) -> list[_Word]:
    written = _WORD.findall(text)
    folded = [word.casefold() for word in written]
    return list(map(_Word, written, folded, stems(folded)))


def _is_label(word: _Word) -> bool:
    """A letter that tells things of one kind apart, as in "vitamin D", unlike the "a" of "buy a house"."""
    return len(word.written) == 1 and word.written.isalpha() and word.written != "a"


def _place_in_list(own: _Word, words: Sequence[_Word]) -> int:
    """Where a letter is in the list that the words begin with, such as "C and D". Otherwise 0."""
    for place, word in enumerate(words):
        if word.folded == own.folded:
            return place
        if len(word.folded.rstrip("0123456789")) > 1 and not (place and word.folded in ("and", "or")):
            break
    return 0
