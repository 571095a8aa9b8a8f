"""Comparing short phrases: when two spellings name one thing."""

import regex

from personagraph.text.terms import words

_POSSESSIVE = regex.compile(r"['’]s\b", regex.IGNORECASE)
_ARTICLE = regex.compile(r"^(?:the|an?) ")
_NOT_PLURAL = regex.compile(r"(?:ss|us|is|ics|news|series|species|blues|shorts|glasses)$|\d")
_PLURAL_ENDINGS = (
    (regex.compile(r"(?<=\w\w)ies$|(?<=\w\w)ie$"), "y"),
    (regex.compile(r"(?<=ch|sh|ss|x|\w\wo)es?$"), ""),
    (regex.compile(r"(?<=\w\w\w)s$"), ""),
)


def folded(phrase: str) -> str:
    """The phrase without case, accents, punctuation, a possessive or a leading article."""
    return _ARTICLE.sub("", " ".join(words(_POSSESSIVE.sub("", phrase)))) or phrase.strip()


def uninflected(key: str) -> str:
    """One form for a folded phrase's singular and plural. It need not be a word: "movies" gives "movy"."""
    if _NOT_PLURAL.search(key.rpartition(" ")[2]):
        return key
    for ending, replacement in _PLURAL_ENDINGS:
        if ending.search(key):
            return ending.sub(replacement, key, count=1)
    return key


def phrase_key(phrase: str) -> str:
    return uninflected(folded(phrase))
