"""The two agents that run before the search: live session and user profile."""

import numpy as np

from personagraph.agents.pool import AgentContext, MessagePool, SessionVector
from personagraph.graph.facts import DID
from personagraph.graph.preferences.state import DECISIVE_STRENGTH
from personagraph.models.embedders import normalize
from personagraph.queries.people import is_about_self
from personagraph.text.formatting import shortened
from personagraph.text.passages import is_question

LIVE_SESSION = "live session"
USER_PROFILE = "user profile"
# The session's vector sums its latest entries. Each counts this share of the one after it.
MAX_SESSION_ENTRIES = 20
SESSION_DECAY = 0.9


def track_session(context: AgentContext, pool: MessagePool) -> None:
    """The live session agent: embeds the conversation so far, and says how a follow-up is read."""
    recent = [entry for entry in pool.history if entry.helpful][-MAX_SESSION_ENTRIES:]
    if not recent:
        return pool.post(LIVE_SESSION, "nothing came before")
    weights = SESSION_DECAY ** np.arange(len(recent), dtype=np.float32)[::-1]
    vector = normalize(weights @ np.array([entry.vector for entry in recent]))
    text, topic = context.resolve(pool.question)
    reading = f"reads it as “{text}”, and " * (text != pool.question)
    action = f"{reading}leans towards “{shortened(topic or recent[-1].text, 60)}”"
    return pool.post(LIVE_SESSION, action, SessionVector(vector))


def update_profile(context: AgentContext, pool: MessagePool) -> None:
    """The user profile agent: saves a message that states a preference or a fact."""
    if pool.session and _states_preference_or_fact(context, pool.question):
        event = context.record(pool.question, session=pool.session)
        pool.post(USER_PROFILE, f"remembered the message, as event {event.id}")
    else:
        pool.post(USER_PROFILE, "had nothing to remember")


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
