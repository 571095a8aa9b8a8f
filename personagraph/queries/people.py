"""Whom a question is about: the speakers that it names, or the user."""

import re
from collections.abc import Collection

_FIRST_PERSON = re.compile(r"\b(i|my|me|mine|myself)\b", re.IGNORECASE)


def _pattern(speaker: str) -> str:
    return rf"(?<!\w)(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})(?!\w)"


def named_speakers(query: str, speakers: Collection[str]) -> tuple[str, ...]:
    """In the order that the question names them, by full or first name."""
    found = (
        (re.search(_pattern(speaker), query, re.IGNORECASE if query.islower() else 0), speaker)
        for speaker in speakers
    )
    return tuple(
        speaker for _, speaker in sorted((match.start(), speaker) for match, speaker in found if match)
    )


def in_own_words(query: str, speakers: Collection[str]) -> str:
    """The question as its subject would put it: people seldom say their own names."""
    for speaker in speakers:
        query = re.sub(
            rf"{_pattern(speaker)}(['’]s\b)?", lambda m: "my" if m[1] else "I", query, flags=re.IGNORECASE
        )
    return query


def is_about_self(query: str) -> bool:
    return bool(_FIRST_PERSON.search(query))
