"""The live session agent: reads a question in the light of the conversation so far."""

import re

import numpy as np

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Focus, Moment, Pool
from personagraph.models.embedder import unit
from personagraph.text.prose import shortened
from personagraph.text.terms import STOPWORDS, words

NAME = "live session"
REMEMBERED = 5
# Each step back, a moment counts this share as much.
FADE = 0.6
CARRIED_WORDS = 8
# A question with more telling words than this stands on its own.
MOST_WORDS = 4

_LEANS_BACK = re.compile(
    r"^\W*(and|what about|how about)\b|\b(it|its|they|them|their|he|she|him|his|her|those|these|more|else)\b"
    r"|\b(that|this|one|ones|there)\W*$",
    re.IGNORECASE,
)


def follow_session(bench: Workbench, pool: Pool) -> None:
    recent = [moment for moment in pool.earlier if moment.helpful][-REMEMBERED:]
    if not recent:
        return pool.post(NAME, "nothing came before", Focus(pool.question))
    drift = unit(
        FADE ** np.arange(len(recent), dtype=np.float32)[::-1] @ bench.embed([m.text for m in recent])
    )
    if carried := _carried(pool.question, recent[-1]):
        says_more = set(words(_LEANS_BACK.sub("", pool.question))) - STOPWORDS - {"something", "anything"}
        is_repeat = not (says_more or recent[-1].hit)
        query = recent[-1].text if is_repeat else f"{pool.question} ({' '.join(carried)})"
        return pool.post(NAME, f"reads it as “{query}”", Focus(query, drift))
    return pool.post(NAME, f"leans towards “{shortened(recent[-1].text, 60)}”", Focus(pool.question, drift))


def _carried(question: str, last: Moment) -> list[str]:
    """The words that a follow-up takes over from the last question, or from the title of the last click."""
    own = [word for word in words(question) if word not in STOPWORDS]
    if len(own) > MOST_WORDS or not _LEANS_BACK.search(question):
        return []
    before = dict.fromkeys(words(last.text.partition("\n")[0]))
    return [word for word in before if word not in STOPWORDS and word not in own][:CARRIED_WORDS]
