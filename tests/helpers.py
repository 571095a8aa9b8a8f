"""Made-up histories, and stand-ins for models."""

import zlib
from datetime import UTC, datetime, timedelta
from itertools import islice, product

import numpy as np

from personagraph import Claim, Completion, Extraction, Signal
from personagraph.models.reader import Reading

START = datetime(2024, 1, 1, tzinfo=UTC)
HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    "<img src=x onerror='window.hacked = 1'><!--<script>",
    "[bold red]$\\frac{$ {{js}} \x1b[31m\x00\ufffe",
    "=HYPERLINK(1)",
]


def day(number):
    return START + timedelta(days=number)


def messages(*turns, user="ana"):
    """Events m0, m1, ... a day apart. A turn is a text, or a dict of fields."""
    fields = ({"text": turn} if isinstance(turn, str) else turn for turn in turns)
    return [{"user": user, "id": f"m{n}", "time": day(n), **own} for n, own in enumerate(fields)]


def assistant(text):
    return {"text": text, "role": "assistant"}


def office_talk(count):
    """Distinct messages about software, each in a session of its own."""
    actions = [
        "Refactored",
        "Reviewed",
        "Deployed",
        "Debugged",
        "Documented",
        "Profiled",
        "Tested",
        "Rolled back",
    ]
    parts = [
        "login service",
        "billing API",
        "search index",
        "build pipeline",
        "database schema",
        "cache layer",
        "mobile client",
        "message queue",
    ]
    endings = [
        "this morning",
        "before the release",
        "on the staging server",
        "after the outage",
        "for the audit",
        "with the new compiler",
        "in the main branch",
        "during the sprint",
    ]
    texts = (f"{a} the {p} {e}." for e, a, p in product(endings, actions, parts))
    return [{"text": text, "session": f"work{n}"} for n, text in enumerate(islice(texts, count))]


def tastes(preferences):
    return {(p.polarity, p.target) for p in preferences}


def triples(facts):
    return {f"{fact.subject} {fact.relation} {fact.value}" for fact in facts}


def ids(records):
    return [record.id for record in records]


def snapshot(user, query="What do I like to eat?"):
    """Everything that a user's graph shows."""
    return (
        user.events(),
        user.entities(),
        user.facts(history=True),
        user.preferences(history=True),
        user.communities(),
        user.profile(),
        user.search(query),
    )


class WordEmbedder:
    """Counts hashed words, and remembers what it was given."""

    name = "hashed-words"

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        words = ([zlib.crc32(word.encode()) % 32 for word in text.lower().split()] for text in texts)
        return [np.bincount(hashes, minlength=32) for hashes in words]


class SilentReader:
    """A reader that finds no statement."""

    name = "silent"

    def read(self, before, text):
        return Reading([], [])


class Scripted:
    """An extractor for texts such as "user lives_in Leeds; ~user works_at Acme ?0.5; likes jazz".

    "~" withdraws, a number after "?" is the confidence, and what follows "#" is only a part of the quote.
    """

    name = "scripted"

    def extract(self, turns):
        return [self.read(turn.event.text or "" if turn.event.kind == "message" else "") for turn in turns]

    def read(self, text):
        signals, claims = [], []
        for part in filter(None, text.partition("#")[0].split(";")):
            statement, _, doubt = part.strip().partition(" ?")
            fields = {"withdrawn": statement.startswith("~"), "confidence": float(doubt or 1)}
            first, _, rest = statement.lstrip("~").partition(" ")
            if first in ("likes", "dislikes"):
                signals.append(Signal(rest, first[:-1], text, **fields))
            elif first in ("avoids", "requires"):
                polarity = "dislike" if first == "avoids" else "like"
                signals.append(Signal(rest, polarity, text, 1.0, True, **fields))
            else:
                claims.append(Claim(first, *rest.partition(" ")[::2], text, **fields))
        return Extraction(signals=tuple(signals), claims=tuple(claims))


class Parrot:
    """An LLM that gives its replies in turn, then the last one for ever, and remembers its prompts."""

    def __init__(self, *replies):
        self.replies, self.prompts = replies, []

    def complete(self, messages, *, max_tokens, schema=None):
        self.prompts.append(messages)
        return Completion(self.replies[min(len(self.prompts), len(self.replies)) - 1])
