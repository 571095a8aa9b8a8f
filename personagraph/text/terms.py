"""Normalizing words and phrases, for keyword search and for comparing names."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise

import regex
from Stemmer import Stemmer

STOPWORDS = frozenset(files(__package__).joinpath("stopwords.txt").read_text(encoding="utf-8").split())

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)"
    rf"|[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]*(?:\+\+|#)?"
    r"|\p{Regional_Indicator}{2}|\p{Extended_Pictographic}",
    regex.VERSION1,
)
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:\+\+|#)?")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_POSSESSIVE = regex.compile(r"['’]s\b", regex.IGNORECASE)
_NOT_PLURAL = regex.compile(r"(?:ss|us|is|ics|news|series|species|blues|shorts|glasses)$|\d")
_PLURAL_ENDINGS = (
    (regex.compile(r"(?<=\w\w)ies$|(?<=\w\w)ie$"), "y"),
    (regex.compile(r"(?<=ch|sh|ss|x|\w\wo)es?$"), ""),
    (regex.compile(r"(?<=\w\w\w)s$"), ""),
)


def words(text: str) -> list[str]:
    """Return lower-case words and emoji, without accents. Unspaced scripts give characters and bigrams."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for token, unspaced in ((m[0], m["unspaced"]) for m in _TOKEN.finditer(text.casefold())):
        found += [*token, *map("".join, pairwise(token))] if unspaced else [token]
    return found


def terms(text: str) -> list[str]:
    """Return the stems of the words that are not stop words."""
    return stems([word for word in words(text) if word not in STOPWORDS])


def condensed(text: str) -> str:
    """Return the text without stop words, markup and repeated words: about half as many tokens."""
    pieces = (piece.strip(string.punctuation) for piece in text.split())
    return (
        " ".join(dict.fromkeys(piece for piece in pieces if piece and piece.lower() not in STOPWORDS)) or text
    )


def terms_of_each(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the `terms` of each text. A word is stemmed once."""
    stem = cache(Stemmer("english", 0).stemWord)
    return ([stem(word) for word in words(text) if word not in STOPWORDS] for text in texts)


def stems(words: list[str]) -> list[str]:
    # A stemmer is cheap to make and unsafe to share between threads.
    return list(Stemmer("english", 0).stemWords(words))


def folded(phrase: str) -> str:
    """Return the phrase without case, accents, punctuation, a possessive or a leading article."""
    plain = _POSSESSIVE.sub("", phrase) if "'" in phrase or "’" in phrase else phrase
    own = words(plain)
    return " ".join(own[1:] if len(own) > 1 and own[0] in ("the", "a", "an") else own) or phrase.strip()


def uninflected(key: str) -> str:
    """Return a form shared by a folded phrase's singular and plural: "movie" and "movies" give "movy"."""
    if not key.endswith(("s", "e")) or _NOT_PLURAL.search(key.rpartition(" ")[2]):
        return key
    for ending, replacement in _PLURAL_ENDINGS:
        if ending.search(key):
            return ending.sub(replacement, key, count=1)
    return key


def phrase_key(phrase: str) -> str:
    """Return the key that all spellings of a name share."""
    return uninflected(folded(phrase))
