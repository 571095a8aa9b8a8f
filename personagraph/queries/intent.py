"""What a question asks for, and about whom. The patterns are English."""

import re
from collections.abc import Collection
from typing import Literal

from personagraph.text.terms import terms

Intent = Literal["fact", "advice", "likes", "dislikes", "themes"]

_INTENTS: dict[Intent, tuple[str, ...]] = {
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
_ANSWER_TYPES = {
    r"where|cit(y|ies)|countr(y|ies)|states?|places?|locations?": "place",
    r"who|names?|authors?|writers?|artists?": "person",
    # Small NER models give titles any of these types.
    r"books?|movies?|films?|games?|songs?|bands?|shows?|series": "work name organization person product",
}
_ASKS_WHEN = r"^\W*when|how long|how many (days|weeks|months|years)|(what|which) (day|date|month|year)"
_ASSISTANT_SAID = r"you (\w+ )?(said|say|told|mentioned|suggested|recommended|gave|provided|wrote|listed)"
_RECALL = r"did|(was|were|am|have) (i|we)|(?<!how )do i|(is|are|was|were|does) my|remind me"
_PAST = r"did|was|were|used to|before|previous(ly)?|former(ly)?|earlier|ever"
_WHETHER = (
    r"(^|(?<=[.,!?] ))\W*(is|are|does|do|did|has|can|could|should|will|would|why|tell me about"
    r"|how (much|many|\w+ is|\w+ are)|(what|which) (allergens|ingredients)"
    r"|what(['’]?s| is| are| goes)? (in|on|the (price|cost|ingredients|allergens)))"
)
_FOR_SOME = r"recommend\w*|suggest\w*|ideas?|instead|alternatives?|you (find|give|plan|pick|make)"
_NAMED = re.compile(r"(?i)\b(?:the|this|that|these|those|your|is|are|does|do|in|about)(?= ([\w-]+))")
_QUESTION = r"^\W*(what|where|when|who|why|which|how( much| many)?) (is|are|was|were|do|does|did|can|should)"


def read_intent(query: str) -> Intent:
    """The first intent whose patterns match, or else "fact"."""
    for intent, patterns in _INTENTS.items():
        if re.search(rf"\b(?:{'|'.join(patterns)})", query, re.IGNORECASE):
            return intent
    return "fact"


def answer_types(query: str) -> list[str]:
    """The types of entity that an answer would name."""
    return next((types.split() for pattern, types in _ANSWER_TYPES.items() if _has(pattern, query)), [])


def asks_when(query: str) -> bool:
    return _has(_ASKS_WHEN, query)


def is_about_assistant(query: str) -> bool:
    return _has(f"{_ASSISTANT_SAID}|remind me|did you", query)


def is_about_self(query: str) -> bool:
    return _has("i|my|me|mine|myself", query)


def is_about_past(query: str) -> bool:
    return _has(_PAST, query)


def is_recall(query: str) -> bool:
    """Whether the question asks what happened, or what is true of the user."""
    return _has(_RECALL, query)


def is_question(sentence: str) -> bool:
    """Whether the sentence is a question, with or without its question mark."""
    return sentence.rstrip().endswith("?") or _has(_QUESTION, sentence)


def asks_whether(query: str) -> bool:
    """Whether the question is about what a thing is or holds, unlike a request for one."""
    return _has(_WHETHER, query) and not _has(_FOR_SOME, query)


def asks_about(query: str, title: str) -> bool:
    """Whether the question is about one item, which it names: "Does the satay have peanuts?"."""
    named = set(terms(" ".join(_NAMED.findall(query))))
    return asks_whether(query) and not named.isdisjoint(terms(title))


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


def _has(pattern: str, query: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{pattern})\b", query, re.IGNORECASE))


def _name_pattern(speaker: str) -> str:
    return rf"(?<!\w)(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})(?!\w)"
