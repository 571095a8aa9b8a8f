"""Completing a follow-up from the turns before it: "the second one", "where does he work?", "and Sam?"."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from personagraph.extractors.statements.roles import ROLES, fits_pronoun, role_of
from personagraph.graph import UserGraph
from personagraph.models.questions import follow_up_score, parse_question
from personagraph.queries.lists import is_list, with_chosen_item
from personagraph.records import Message
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import shortened
from personagraph.text.periods import find_period
from personagraph.text.terms import STOPWORDS, words

# A topic is carried over this many of the user's turns, and this much of each.
TOPIC_TURNS = 6
TOPIC_CHARACTERS = 200
# A follow-up that is missed costs more than a topic that is carried too far. See benchmarks/follow_ups.py.
MIN_SCORE = -1.0
# A longer message is read as it is.
MAX_CHARACTERS = 1000

_PRONOUN = re.compile(r"(?i)\b(he|she|him|his|her)\b")
_CONTINUATION = re.compile(r"(?i)\W*(?:ok(?:ay)?\W+)?(?:(?:and )?(?:what|how) about|and)\b\W*")
_FULL_NAME = re.compile(r"(?<=[a-z] )(?<!\bin )(?<!\bto )(?<!\bat )[A-Z][a-z]+ [A-Z][a-z]+")
_PERSON = re.compile(
    r"(?i)\b(?:my|our|your) (?=(?P<first>[\w-]+)(?: (?P<second>[\w-]+))?)|\b(?P<word>[^\W\d_][\w-]+)"
)


class FollowUp(NamedTuple):
    """The message with its references filled in, and the earlier words that say what it is about."""

    text: str
    topic: str = ""


class _Person(NamedTuple):
    phrase: str
    role: str
    span: tuple[int, int]


def resolve_follow_up(query: str, history: Sequence[Message], graph: UserGraph) -> FollowUp:
    """Each of the user's latest turns is resolved in order, so a topic lasts through a run of follow-ups."""
    turns, last = [*history, Message(role="user", content=query)], FollowUp("")
    for number in [n for n, turn in enumerate(turns) if turn["role"] == "user"][-TOPIC_TURNS:]:
        last = _resolved(turns[number]["content"], turns[:number], last, graph)
    # If nothing was filled in, what the message points to may be in the reply. A list's words would only
    # bring its first items back.
    if last.text == query and last.topic and history[-1]["role"] == "assistant":
        reply = "" if is_list(history[-1]["content"]) else history[-1]["content"]
        parts = dict.fromkeys([last.topic, shortened(reply, TOPIC_CHARACTERS)])
        return last._replace(topic=" ".join(parts).strip())
    return last


def resolve_from_store(query: str, turns: Sequence[Message], graph: UserGraph) -> FollowUp:
    """The stored conversation may be long over, so only "he", "she" and a leading "and" go back to it."""
    if _CONTINUATION.match(query):
        return resolve_follow_up(query, turns, graph)
    refers_back = _PRONOUN.search(query) and follow_up_score(query) >= MIN_SCORE
    # In a request, a wrong guess would drop the limits of whoever else is meant.
    is_safe = refers_back and parse_question(query).kind != "advice"
    return FollowUp(_with_person(query, turns, graph) if is_safe else query)


def _resolved(text: str, before: Sequence[Message], last: FollowUp, graph: UserGraph) -> FollowUp:
    if not before or not text.strip() or len(text) > MAX_CHARACTERS:
        return FollowUp(text)
    replies = [turn["content"] for turn in reversed(before) if turn["role"] == "assistant"]
    earlier = (
        f"{shortened(last.topic, 2 * TOPIC_CHARACTERS)} {shortened(last.text, TOPIC_CHARACTERS)}".strip()
    )
    topic = earlier or shortened(before[-1]["content"], TOPIC_CHARACTERS)
    if (chosen := with_chosen_item(text, replies)) != text:
        return FollowUp(chosen, earlier)
    if swapped := _swapped(text, last.text, graph):
        return FollowUp(swapped, last.topic)
    if follow_up_score(text) < MIN_SCORE:
        return FollowUp(text)
    return FollowUp(_with_person(text, before, graph), topic)


def _swapped(text: str, question: str, graph: UserGraph) -> str | None:
    """The last question, with the person or the time that "And my sister?" or "And in May?" puts in."""
    if not (start := _CONTINUATION.match(text)):
        return None
    new = text[start.end() :].rstrip(" ?.!")
    for own, earlier in zip(_slots(new, graph), _slots(question, graph), strict=True):
        if own and earlier and STOPWORDS.issuperset(words(f"{new[: own[0]]} {new[own[1] :]}")):
            return question[: earlier[0]] + new[slice(*own)] + question[earlier[1] :]
    return None


def _slots(text: str, graph: UserGraph) -> Iterator[tuple[int, int] | None]:
    yield next((person.span for person in _people(text, graph)), None)
    yield period.span if graph.now and (period := find_period(text, graph.now)) else None


def _with_person(text: str, before: Sequence[Message], graph: UserGraph) -> str:
    """The first "he" or "she" gives way to the latest person whom it fits."""
    if not (pronoun := _PRONOUN.search(text)):
        return text
    word, rest = pronoun[0].lower(), text[pronoun.end() :]
    if any(fits_pronoun(person.role, word) for person in _people(text[: pronoun.start()], graph)):
        return text
    turns = takewhile(lambda turn: not _asks_about_stranger(turn, graph), reversed(before))
    people = (person for turn in turns for person in _people(turn["content"], graph))
    if not (meant := next((person for person in people if fits_pronoun(person.role, word)), None)):
        return text
    following = re.match(r" (\w+)", rest)
    is_possessive = word == "his" or (word == "her" and following and following[1] not in STOPWORDS)
    return text[: pronoun.start()] + meant.phrase + "'s" * bool(is_possessive) + rest


def _asks_about_stranger(turn: Message, graph: UserGraph) -> bool:
    """After "Who is Ada Lovelace?", "she" does not go back to the user's sister."""
    has_name = turn["role"] == "user" and _FULL_NAME.search(turn["content"])
    return bool(has_name) and not any(_people(turn["content"], graph))


def _people(text: str, graph: UserGraph) -> Iterator[_Person]:
    """Those whom a text names by a role, or by a name that the graph knows, in the order of the text."""
    for match in _PERSON.finditer(text):
        if word := match["word"]:
            if (
                word.lower() not in STOPWORDS
                and (word.istitle() or text.islower())
                and (name := _name(word, graph))
            ):
                roles = (f.relation for f in graph.facts if (f.subject, f.value) == (THE_USER, name))
                yield _Person(name, next(roles, "").removeprefix("has_"), match.span())
        elif group := next(
            (g for g in ("first", "second") if role_of(match[g] or "") in (*ROLES, "cat", "dog")), ""
        ):
            yield _Person(
                f"my {text[match.end() : match.end(group)]}", match[group], (match.start(), match.end(group))
            )


def _name(word: str, graph: UserGraph) -> str | None:
    column = graph.entities.column_of.get(graph.resolver.key(word))
    is_person = column is not None and graph.entities.types[column] in ("person", "name", "animal")
    return graph.entities.names[column] if column is not None and is_person else None
