"""The two agents that run before the search: live session and user profile."""

import re

import numpy as np

from personagraph.agents.pool import AgentContext, MessagePool, ResolvedQuery, SessionEntry
from personagraph.graph.descriptions import attitude
from personagraph.graph.facts import DID
from personagraph.graph.preferences.state import DECISIVE_STRENGTH
from personagraph.graphrag.retrieval.relevance import rank_preferences
from personagraph.models.embedders import normalize
from personagraph.queries.people import is_about_self
from personagraph.text.formatting import shortened
from personagraph.text.passages import is_question
from personagraph.text.terms import STOPWORDS, words

LIVE_SESSION = "live session"
USER_PROFILE = "user profile"
# The session's vector sums its latest entries. Each counts this share of the one after it.
MAX_SESSION_ENTRIES = 5
SESSION_DECAY = 0.6
# A question with more content words than this is not a follow-up.
MAX_FOLLOW_UP_WORDS = 4
MAX_CARRIED_WORDS = 8
MAX_PREFERENCES_SHOWN = 5

_REFERS_BACK = re.compile(
    r"^\W*(and|what about|how about)\b|\b(it|its|they|them|their|he|she|him|his|her|those|these|more|else)\b"
    r"|\b(that|this|one|ones|there)\W*$",
    re.IGNORECASE,
)


def resolve_follow_up(context: AgentContext, pool: MessagePool) -> None:
    """The live session agent: completes a follow-up question, and embeds the conversation so far."""
    query, recent = pool.question, [entry for entry in pool.history if entry.helpful][-MAX_SESSION_ENTRIES:]
    if not recent:
        return pool.post(LIVE_SESSION, "nothing came before", ResolvedQuery(query))
    last, weights = recent[-1], SESSION_DECAY ** np.arange(len(recent), dtype=np.float32)[::-1]
    session_vector = normalize(weights @ context.embed([entry.text for entry in recent]))
    if carried := _carried_words(query, last):
        new_words = set(words(_REFERS_BACK.sub("", query))) - STOPWORDS - {"something", "anything"}
        query = f"{query} ({' '.join(carried)})" if new_words or last.hit else last.text
    action = f"reads it as “{query}”" if carried else f"leans towards “{shortened(last.text, 60)}”"
    return pool.post(LIVE_SESSION, action, ResolvedQuery(query, session_vector))


def apply_profile(context: AgentContext, pool: MessagePool) -> None:
    """The user profile agent: saves a message that states a preference or fact, and personalizes searches."""
    if pool.session and _states_preference_or_fact(context, pool.question):
        event = context.record(pool.question, session=pool.session)
        pool.post(USER_PROFILE, f"remembered the message, as event {event.id}")
    found = context.retrieve(pool.query)
    ranked = ((found.graph.preferences[index], relevant) for index, relevant in rank_preferences(found))
    applied = [preference for preference, relevant in ranked if relevant or preference.constraint]
    shown = ", ".join(f"{attitude(p)} {p.target}" for p in applied[:MAX_PREFERENCES_SHOWN])
    pool.personal = True
    pool.post(USER_PROFILE, f"applies the profile: {shown or 'no preference bears on this'}")


def _carried_words(question: str, last: SessionEntry) -> list[str]:
    """The words that a follow-up takes from the last question, or from the title of the last clicked hit."""
    own = [word for word in words(question) if word not in STOPWORDS]
    if len(own) > MAX_FOLLOW_UP_WORDS or not _REFERS_BACK.search(question):
        return []
    earlier = dict.fromkeys(words(last.text.partition("\n")[0]))
    return [word for word in earlier if word not in STOPWORDS and word not in own][:MAX_CARRIED_WORDS]


def _states_preference_or_fact(context: AgentContext, text: str) -> bool:
    """False for a plain question, which if saved would be its own best match from then on."""
    if not is_about_self(text):
        return False
    extraction = context.extract(text)
    has_preference = any(
        signal.strength >= DECISIVE_STRENGTH or signal.withdrawn for signal in extraction.signals
    )
    # "Where does my brother work?" implies a brother, but its purpose is not to state that.
    return has_preference or any(c.relation != DID and not is_question(c.quote) for c in extraction.claims)
