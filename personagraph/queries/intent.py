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


def read_intent(query: str) -> Intent:
    for intent, patterns in _PATTERNS.items():
        if re.search(rf"\b(?:{'|'.join(patterns)})", query, re.IGNORECASE):
            return intent
    return "fact"
