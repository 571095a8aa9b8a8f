"""User: everything that can be asked of one user's graph."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, get_args

from pydantic_core import to_json

from personagraph.agents import Team
from personagraph.agents.training import Shape
from personagraph.api import arguments, forgetting
from personagraph.api.arguments import CONTEXT_TOKENS, Moment, moment, whole_number
from personagraph.api.services import Services
from personagraph.api.session import Session
from personagraph.api.sights import Sights
from personagraph.api.tools import Tools, tools_of
from personagraph.api.workbench import UserBench
from personagraph.explore.page import Page
from personagraph.graph.preferences import strongest_first
from personagraph.graph.profile import write_profile
from personagraph.logs.cells import is_empty
from personagraph.queries import Mode
from personagraph.records import (
    Answer,
    AnswerStream,
    Community,
    Context,
    Document,
    Entity,
    Event,
    Fact,
    Hit,
    PersonaGraphError,
    Polarity,
    Prediction,
    Preference,
    Profile,
    Prompt,
    Records,
)
from personagraph.records.display import Block, Shown
from personagraph.records.writing import write_private

if TYPE_CHECKING:
    import networkx
    from matplotlib.figure import Figure


class User(Shown):
    """A handle from `PersonaGraph.user`. Each call sees every write made before it, by any process."""

    def __init__(self, id: str, services: Services) -> None:
        self.id = id
        self._services = services
        self._loader = services.loader
        self._sights = Sights(id, services)

    def add(self, text: str | None = None, **fields: Any) -> Event:
        """Add one event, and return it. It gets the time of now and a fresh id, unless `fields` has them."""
        if str(fields.get("user", self.id)) != self.id:
            raise PersonaGraphError(f"add() on the user {self.id!r} cannot write to {fields['user']!r}.")
        return self._services.add(self.id, {"text": text} | fields)

    def correct(self, target: str, polarity: Polarity | None) -> Event:
        """Set a preference, or remove it with None. It is kept as an event, and outranks what is inferred."""
        if polarity not in (None, *get_args(Polarity)):
            raise PersonaGraphError(f'polarity is "like", "dislike" or None, not {polarity!r}.')
        return self.add(target, kind="correction", label=polarity)

    def events(self) -> Records[Event]:
        """All events, in time order."""
        return Records(Event, self._services.writer.store.log([self.id]))

    def entities(self) -> Records[Entity]:
        """Named things, concepts, items and categories, the most mentioned first."""
        return Records(Entity, self._loader.graph(self.id).entity_records)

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

    def profile(self) -> Profile:
        """A short text of who this user is. Brackets cite events by id."""
        return write_profile(self.id, self._loader.clustered(self.id, current=True))

    def search(
        self, query: str, k: int = 10, *, as_of: Moment | None = None, mode: Mode = "auto"
    ) -> Records[Hit]:
        """The `k` events that best match the query."""
        found = self._services.retrieve(self.id, arguments.query(query), moment(as_of), mode)
        return Records(Hit, map(found.hit, found.best_rows(whole_number("k", k))))

    def context(
        self,
        query: str,
        max_tokens: int = CONTEXT_TOKENS,
        *,
        as_of: Moment | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
    ) -> Context:
        """What a model needs to answer for this user. `cohorts` adds what people like them tend to choose."""
        request = arguments.request(max_tokens, as_of, mode, cohorts, prompt)
        found = self._services.retrieve(self.id, arguments.query(query), request.as_of, mode)
        return self._services.context(self.id, found, request)

    def ask(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: Moment | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        agents: bool = False,
    ) -> Answer:
        """A cited answer: the LLM's if the graph has one, and otherwise an extractive one."""
        request = arguments.request(max_tokens, as_of, mode, cohorts, prompt)
        if agents:
            return Team().ask(UserBench(self.id, self._services, request), arguments.query(query))
        return self._services.answer(self.id, arguments.query(query), request)

    async def aask(self, query: str, **options: Any) -> Answer:
        """`ask`, on a thread, so that the event loop goes on."""
        return await asyncio.to_thread(self.ask, query, **options)

    def ask_stream(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: Moment | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
    ) -> AnswerStream:
        """`ask`, piece by piece. The stream's `answer` then has the citations and warnings."""
        request = arguments.request(max_tokens, as_of, mode, cohorts, prompt)
        return self._services.stream(self.id, arguments.query(query), request)

    def session(self, *, max_tokens: int = CONTEXT_TOKENS, prompt: Prompt | None = None) -> Session:
        """A conversation with the agents, which learn from its messages, clicks and feedback."""
        return Session(self.id, self._services, prompt, max_tokens)

    def tools(self) -> Tools:
        """OpenAI function schemas and their dispatcher, bound to this user."""
        return tools_of(self)

    def export_training_data(
        self,
        path: str | os.PathLike[str],
        *,
        format: Shape = "chat",
        max_tokens: int = CONTEXT_TOKENS,
        prompt: Prompt | None = None,
    ) -> int:
        """Write JSON Lines of grounded examples, or of pairs from feedback. Returns how many."""
        if format not in get_args(Shape):
            raise PersonaGraphError(f"format is one of {', '.join(get_args(Shape))}, not {format!r}.")
        request = arguments.request(max_tokens, None, "auto", False, prompt)
        records = self._services.training_records(self.id, request, format)
        return write_private(path, (to_json(record) + b"\n" for record in records))

    def search_documents(self, query: str, k: int = 10, *, unseen: bool = False) -> Records[Hit]:
        """The documents that best match the query and this user. `unseen` leaves out those they know."""
        return self._services.chooser.search(self.id, arguments.query(query), whole_number("k", k), unseen)

    def recommend(self, k: int = 10) -> Records[Hit]:
        """Items that the user has not seen, from their tastes and from the crowd."""
        return self._services.chooser.recommend(self.id, whole_number("k", k))

    def rank(
        self, candidates: Iterable[str | int | Document | Hit | Mapping[str, Any]], query: str | None = None
    ) -> Records[Hit]:
        """Ids, documents or plain texts in this user's order, without those that break a constraint."""
        asked = None if query is None else arguments.query(query)
        return self._services.chooser.rank(self.id, arguments.candidates(candidates), asked)

    def predict_label(self, text: str, labels: Iterable[str] | None = None) -> Prediction[str]:
        """The label that the user would give a text: one of `labels`, or else their own or a common one."""
        allowed = None if labels is None else arguments.names("labels", labels)
        if allowed == []:
            raise PersonaGraphError("labels is empty. Give at least one, or None.")
        return self._services.chooser.label(self.id, arguments.text("text", text), allowed)

    def predict_rating(self, text: str | None = None, item: str | int | None = None) -> Prediction[float]:
        """The rating, on the user's own scale, that would go with a review's text, an item, or both."""
        if is_empty(text) and is_empty(item):
            raise PersonaGraphError("predict_rating needs a text, an item or both.")
        review = None if is_empty(text) else arguments.text("text", text)
        name = None if is_empty(item) else arguments.one_name("item", item)
        return self._services.chooser.rating(self.id, review, name)

    def forget(
        self,
        *,
        event: str | Event | Iterable[str | Event] | None = None,
        about: str | None = None,
        before: Moment | None = None,
        dry_run: bool = False,
    ) -> Records[Event]:
        """Erase the events that meet all the conditions given, and all derived from them. Returns them."""
        selection = arguments.selection(event, about, before)
        return Records(Event, forgetting.forget_events(self._services, [self.id], selection, dry_run))

    def export(self, path: str | os.PathLike[str]) -> None:
        """By the suffix: everything as JSON, which `ingest` reads back; GraphML; or the events as CSV."""
        self._sights.export(arguments.path(path))

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """The whole graph. Each node has a `kind` and a `label`, and each edge a `relation`."""
        return self._sights.networkx()

    def to_igraph(self) -> Any:
        """The same, as an `igraph.Graph`."""
        return self._sights.igraph()

    def plot(self, query: str | None = None, *, mode: Mode = "auto") -> "Figure":
        """A picture of the graph's themes, likes and dislikes; or of the part behind a query's hits."""
        return self._sights.overview() if query is None else self._sights.trail(arguments.query(query), mode)

    def plot_timeline(self) -> "Figure":
        """A picture of when each preference held."""
        return self._sights.timeline()

    def explore(self, path: str | os.PathLike[str] = "graph.html") -> Page:
        """Write a page in which to search and click through the graph. It also shows inline in a notebook."""
        return self._sights.page(arguments.path(path))

    def _blocks(self) -> Iterable[Block]:
        return self.profile()._blocks()

    def __repr__(self) -> str:
        return f"User({self.id!r})"
