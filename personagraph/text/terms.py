"""The words that keyword search matches."""

import re
import unicodedata
from importlib.resources import files
from itertools import pairwise

import regex
from Stemmer import Stemmer

STOPWORDS = frozenset(files(__package__).joinpath("stopwords.txt").read_text(encoding="utf-8").split())

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*(?:\+\+|#)?"
    r"|\p{Regional_Indicator}{2}|\p{Extended_Pictographic}",
    regex.VERSION1,
)
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:\+\+|#)?")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")


def words(text: str) -> list[str]:
    """Lower-case words and emoji, without accents. Scripts with no spaces give characters and their pairs."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for token, unspaced in ((m[0], m["unspaced"]) for m in _TOKEN.finditer(text.casefold())):
        found += [*token, *map("".join, pairwise(token))] if unspaced else [token]
    return found


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return stems([word for word in words(text) if word not in STOPWORDS])


def stems(words: list[str]) -> list[str]:
    # A stemmer is cheap to make and unsafe to share between threads.
    return list(Stemmer("english", 0).stemWords(words))
