"""User: everything that can be asked of one user's graph."""

from typing import Any, get_args

from personagraph import indexing
from personagraph.api.arguments import Moment, moment, whole_number
from personagraph.api.services import Services
from personagraph.graph.preferences import strongest_first
from personagraph.graph.profile import write_profile
from personagraph.queries import Mode
from personagraph.records import (
    Answer,
    Community,
    Context,
    Entity,
    Event,
    Fact,
    Hit,
    PersonaGraphError,
    Polarity,
    Preference,
    Records,
)

CONTEXT_TOKENS = 1500


class User:
    """A handle from `PersonaGraph.user`. Each call sees every write made before it, by any process."""

    def __init__(self, id: str, services: Services) -> None:
        self.id = id
        self._services = services
        self._loader = services.loader

    def add(self, text: str | None = None, **fields: Any) -> Event:
        """Add one event, and return it. It gets the time of now and a fresh id, unless `fields` has them."""
        if str(fields.get("user", self.id)) != self.id:
            raise PersonaGraphError(f"add() on the user {self.id!r} cannot write to {fields['user']!r}.")
        event = indexing.add_event(self._services.writer, {"user": self.id, "text": text} | fields)
        self._loader.show_after_add(self.id)
        return event

    def correct(self, target: str, polarity: Polarity | None) -> Event:
        """Set a preference, or remove it with None. It is kept as an event, and outranks what is inferred."""
        if polarity not in (None, *get_args(Polarity)):
            raise PersonaGraphError(f'polarity is "like", "dislike" or None, not {polarity!r}.')
        return self.add(target, kind="correction", label=polarity)

    def events(self) -> Records[Event]:
        """All events, in time order."""
        return Records(Event, (stored.event for stored in self._services.writer.store.events(self.id)))

    def entities(self) -> Records[Entity]:
        """Named things, concepts, items and categories, the most mentioned first."""
        return Records(Entity, self._loader.graph(self.id).entities.entities)

    def facts(self, as_of: Moment | None = None, history: bool = False) -> Records[Fact]:
        """What holds of the user and the people around them. With `history`, also what has ended."""
        current, ended = self._loader.graph(self.id, moment(as_of)).fact_state
        return Records(Fact, [*current, *ended] if history else current)

    def preferences(self, as_of: Moment | None = None, history: bool = False) -> Records[Preference]:
        """Likes and dislikes, the strongest first. With `history`, also those that have ended."""
        current, ended = self._loader.graph(self.id, moment(as_of)).preference_state
        return Records(Preference, strongest_first([*current, *ended]) if history else current)

    def communities(self, level: int = 0) -> Records[Community]:
        """The themes of the history, the largest first. Level 0 is the broadest, and level 1 splits it."""
        depth = whole_number("level", level)
        graph = self._loader.clustered(self.id, current=True)
        found = graph.levels[depth].communities if depth < len(graph.levels) else []
        return Records(Community, self._services.described(self.id, graph, found))

    def profile(self) -> str:
        """A short text of who this user is. Brackets cite events by id."""
        return write_profile(self.id, self._loader.clustered(self.id, current=True))

    def search(
        self, query: str, k: int = 10, *, as_of: Moment | None = None, mode: Mode = "auto"
    ) -> Records[Hit]:
        """The `k` events that best match the query."""
        found = self._services.retrieve(self.id, query, moment(as_of), mode)
        return Records(Hit, map(found.hit, found.best_rows(whole_number("k", k))))

    def context(
        self,
        query: str,
        max_tokens: int = CONTEXT_TOKENS,
        *,
        as_of: Moment | None = None,
        mode: Mode = "auto",
    ) -> Context:
        """What a model needs to answer the query for this user, within `max_tokens`."""
        found = self._services.retrieve(self.id, query, moment(as_of), mode)
        return self._services.context(self.id, found, whole_number("max_tokens", max_tokens))

    def ask(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: Moment | None = None,
        mode: Mode = "auto",
    ) -> Answer:
        """A cited answer: the LLM's if the graph has one, and otherwise an extractive one."""
        return self._services.answer(
            self.id, query, moment(as_of), mode, whole_number("max_tokens", max_tokens)
        )

    def __repr__(self) -> str:
        return f"User({self.id!r})"
