"""What kind of answer a question asks for."""

import re
from typing import Literal

Intent = Literal["fact", "advice", "likes", "dislikes", "themes"]

_PATTERNS: dict[Intent, tuple[str, ...]] = {
    "advice": (
        r"(can|could|would|do) you (\w+ ){0,2}(recommend|suggest|advise)",
        r"^(please )?(recommend|suggest|plan|pick|find me|give me)\b",
        r"(any|some|an?|need|have) (\w+ ){0,2}(ideas?|tips?|advice|suggestions?|recommendations?)\b",
        r"(ideas?|tips|suggestions?|recommendations?)(\W*$| for\b)",
        r"(should|could|can|shall) (i|we)\b",
        r"help me\b|what to\b",
    ),
    "themes": (
        r"am i (most(ly)? )?(interested in|into)\W*$",
        r"my (main |biggest )?interests\b",
        r"(topics|themes)\b.*\b(i|my)\b",
        r"about (me|myself)\W*$|who am i\W*$",
        r"summari[sz]e my (history|activity)",
    ),
    "dislikes": (
        r"(do|can) i (dislike|hate|avoid|not)\b",
        r"(don|can)['’]t i\b",
        r"my (dislikes|allergies)\b|am i allergic",
    ),
    "likes": (r"do i (like|love|enjoy|prefer)\b", r"my (likes|tastes?|preferences|favou?rites?)\b"),
}
_WANTED = {
    r"where|cit(y|ies)|countr(y|ies)|states?|places?|locations?": ["place"],
    r"who|names?|authors?|writers?|artists?": ["person"],
    # Small models give titles any of these types.
    r"books?|movies?|films?|games?|songs?|bands?|shows?|series": [
        "work",
        "name",
        "organization",
        "person",
        "product",
    ],
}


def read_intent(query: str) -> Intent:
    for intent, patterns in _PATTERNS.items():
        if re.search(rf"\b(?:{'|'.join(patterns)})", query, re.IGNORECASE):
            return intent
    return "fact"


def wanted_types(query: str) -> list[str]:
    """The types of entity that an answer would name."""
    return next((types for pattern, types in _WANTED.items() if _has(pattern, query)), [])


def asks_when(query: str) -> bool:
    return _has(
        r"^\W*when|how long|how many (days|weeks|months|years)|(what|which) (day|date|month|year)", query
    )


def recalls_assistant(query: str) -> bool:
    return _has(
        r"you (\w+ )?(said|say|told|mentioned|suggested|recommended|gave|provided|wrote|listed)"
        r"|remind me|did you",
        query,
    )


def is_question(sentence: str) -> bool:
    """People often leave the mark off."""
    opening = (
        r"^\W*(what|where|when|who|why|which|how( much| many)?) (is|are|was|were|do|does|did|can|should)"
    )
    return sentence.rstrip().endswith("?") or _has(opening, sentence)


def recalls(query: str) -> bool:
    """Whether it asks what was, or what holds of the user."""
    return _has(r"did|(was|were|am|have) (i|we)|(?<!how )do i|(is|are|was|were|does) my|remind me", query)


def is_past(query: str) -> bool:
    return _has(r"did|was|were|used to|before|previous(ly)?|former(ly)?|earlier|ever", query)


def _has(pattern: str, query: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{pattern})\b", query, re.IGNORECASE))
