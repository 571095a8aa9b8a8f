"""Whom a question names: the asker, or speakers of the history."""

import re
from collections.abc import Collection

_FIRST_PERSON = re.compile(r"(?i)(?<!\w)(?:i|my|me|mine|myself|we|our)\b")


def is_about_self(query: str) -> bool:
    return bool(_FIRST_PERSON.search(query))


def named_speakers(query: str, speakers: Collection[str]) -> tuple[str, ...]:
    """The speakers that the question names by full or first name, in that order."""
    flags = re.IGNORECASE if query.islower() else 0
    starts = [(match.start(), s) for s in speakers if (match := re.search(_name_pattern(s), query, flags))]
    return tuple(speaker for _, speaker in sorted(starts))


def to_first_person(query: str, speakers: Collection[str]) -> str:
    """The question with "I" and "my" for these speakers, since people seldom say their own names."""
    for speaker in speakers:
        pattern = rf"{_name_pattern(speaker)}(['’]s\b)?"
        query = re.sub(pattern, lambda match: "my" if match[1] else "I", query, flags=re.IGNORECASE)
    return query


def _name_pattern(speaker: str) -> str:
    return rf"(?<!\w)(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})(?!\w)"
