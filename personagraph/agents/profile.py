"""The user profile agent: learns what the user tells in passing, and makes the search personal."""

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Pool, Profile
from personagraph.graph.facts import DEED
from personagraph.graph.preferences import DECISIVE
from personagraph.graph.wording import attitude
from personagraph.graphrag.relevance import relevant_preferences
from personagraph.queries.intent import is_question
from personagraph.queries.people import is_about_self

NAME = "user profile"
MOST_PREFERENCES = 5


def consult_profile(bench: Workbench, pool: Pool) -> None:
    if pool.session and _tells_something(bench, pool.question):
        event = bench.record(pool.question, session=pool.session)
        pool.post(NAME, f"remembered the message, as event {event.id}")
    found = bench.history(pool.query)
    ranked = ((found.graph.preferences[index], bears) for index, bears in relevant_preferences(found))
    bearing = [preference for preference, bears in ranked if bears or preference.constraint]
    shown = ", ".join(f"{attitude(p)} {p.target}" for p in bearing[:MOST_PREFERENCES])
    pool.post(NAME, f"applies the profile: {shown or 'no preference bears on this'}", Profile(bearing))


def _tells_something(bench: Workbench, text: str) -> bool:
    """A mere question is not kept: it would be the best match for itself ever after."""
    if not is_about_self(text):
        return False
    found = bench.extract(text)
    firm = [s for s in found.signals if s.strength >= DECISIVE or s.withdrawn]
    # "Where does my brother work?" implies a brother, but is not said to tell of one.
    return bool(firm) or any(
        claim.relation != DEED and not is_question(claim.quote) for claim in found.claims
    )
