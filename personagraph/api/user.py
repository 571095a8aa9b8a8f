"""User: everything that can be asked of one user's graph."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from personagraph.agents.orchestrator import Orchestrator
from personagraph.api import arguments
from personagraph.api.arguments import TimeLike
from personagraph.api.session import Session
from personagraph.explore.page import Page
from personagraph.graph.lookup import entity_details, find_facts
from personagraph.graph.profile import write_profile
from personagraph.queries import Mode
from personagraph.queries.filters import Filters, parse_filters
from personagraph.records import (
    Answer,
    AnswerStream,
    Community,
    Context,
    Document,
    Entity,
    EntityDetails,
    Event,
    Fact,
    Hit,
    Polarity,
    Prediction,
    Preference,
    Profile,
    Prompt,
    Records,
)
from personagraph.records.display import Block, Renderable
from personagraph.runtime import corrections, forgetting
from personagraph.runtime.exports import Exporter
from personagraph.runtime.graphs import Parts
from personagraph.runtime.queries import CONTEXT_TOKENS, QueryService
from personagraph.runtime.services import Services
from personagraph.runtime.tools import Tools, tools_for
from personagraph.runtime.training_data import TrainingFormat, write_training_data

if TYPE_CHECKING:
    import networkx
    from matplotlib.figure import Figure


class User(Renderable):
    """One user's graph, from `PersonaGraph.user`. Each call sees every earlier write, by any process.

    The examples use `ana`, a made-up user of `personagraph.sample`.
    """

    def __init__(self, id: str, services: Services) -> None:
        self.id = id
        self._services = services
        self._exporter = Exporter(services, id)

    def add(self, text: str | None = None, **fields: Any) -> Event:
        """Add one event.

        Args:
            text: What the user wrote.
            **fields: Any other fields of an `Event`. By default the time is now, and the id is new.

        Returns:
            The event as it was stored.

        Raises:
            InputError: A field is invalid, or the event has no text, title or item.

        Example:
            >>> ana.add(item="f03", value=4, scale=(1, 5)).kind
            'rating'
        """
        return self._services.add_event(self.id, arguments.event_fields(self.id, text, fields))

    def correct(self, target: str, polarity: Polarity | None) -> Event:
        """Set or remove a preference. The correction outranks anything inferred from the logs.

        Args:
            target: What the preference is about.
            polarity: "like", "dislike", or None to remove the preference.

        Returns:
            The event that records the correction.

        Raises:
            InputError: What is to be removed is a fact, which `retract` ends.

        Example:
            >>> _ = ana.correct("olives", "like")
            >>> [p.polarity for p in ana.preferences() if p.target == "olives"]
            ['like']
        """
        label = None if polarity is None else arguments.choice("polarity", polarity, Polarity)
        return corrections.correct(self._services, self.id, target, label)

    def retract(self, id: str) -> Event:
        """End one fact or preference. The messages behind it stay, and a later one can state it anew.

        Args:
            id: The `id` of a `Fact` or `Preference` that holds.

        Returns:
            The event that records the correction.

        Raises:
            InputError: Nothing that holds has this id.

        Example:
            >>> _ = ana.retract(ana.facts(relation="works_as")[0].id)
            >>> len(ana.facts(relation="works_as"))
            0
        """
        return corrections.retract(self._services, self.id, arguments.text("id", id))

    def set_fact(self, relation: str, value: str, subject: str = "user") -> Event:
        """State a fact. If its relation has one value at a time, it replaces what was read earlier.

        Args:
            relation: A built-in relation such as "works_at" or "has_sister", or one of `Settings.relations`.
            value: The fact's value.
            subject: Whom it is about: "user", a name, or a role such as "brother".

        Returns:
            The event that records the correction.

        Raises:
            InputError: The relation is unknown, a part is empty, or several people have the role.

        Example:
            >>> _ = ana.set_fact("lives_in", "Braga", subject="brother")
            >>> [(fact.subject, fact.relation) for fact in ana.facts(value="Braga")]
            [('Tomas', 'lives_in')]
        """
        parts = (
            arguments.phrase("relation", relation),
            arguments.phrase("value", value),
            arguments.phrase("subject", subject),
        )
        return corrections.set_fact(self._services, self.id, *parts)

    def events(self, *, filters: Filters | None = None) -> Records[Event]:
        """Return the user's events, in time order.

        Args:
            filters: As for `search`.
        """
        return Records(Event, filter(parse_filters(filters, Event), self._services.store.log([self.id])))

    def entities(self) -> Records[Entity]:
        """Return the named things, concepts, items and categories, the most mentioned first."""
        return Records(Entity, self._services.graphs.load(self.id, Parts.KNOWLEDGE).entity_records)

    def about(self, name: str) -> EntityDetails:
        """Return one entity, with the facts to and from it, the preferences about it, and its events.

        Args:
            name: Any of the entity's names, or a role such as "brother".

        Raises:
            InputError: Nothing is known by this name, or several people have the role.

        Example:
            >>> ana.about("my brother").entity.name
            'Tomas'
        """
        return entity_details(
            self._services.graphs.load(self.id, Parts.KNOWLEDGE), arguments.phrase("name", name)
        )

    def facts(
        self,
        as_of: TimeLike | None = None,
        history: bool = False,
        *,
        subject: str | None = None,
        relation: str | None = None,
        value: str | None = None,
        topic: str | None = None,
    ) -> Records[Fact]:
        """Return the facts about the user and the people around them.

        Args:
            as_of: Use only the events up to this time.
            history: Include the facts that have ended.
            subject: Only those about "user", a name, or a role such as "brother".
            relation: Only those of one relation, such as "lives_in". "has_person" is any role.
            value: Only those whose value is this, or has it as whole words.
            topic: Only those of a topic, or of a group of topics such as "health".

        Raises:
            InputError: There is no such topic.

        Example:
            >>> [fact.value for fact in ana.facts(as_of="2025-02-01", relation="lives_in")]
            ['Leeds']
        """
        pattern = arguments.fact_pattern(subject, relation, value, topic)
        graph = self._services.graphs.load(self.id, Parts.MEMORIES, arguments.as_of_time(as_of))
        return Records(Fact, find_facts(graph, pattern, history))

    def preferences(self, as_of: TimeLike | None = None, history: bool = False) -> Records[Preference]:
        """Return the user's likes, dislikes and constraints, the strongest first.

        Args:
            as_of: Use only the events up to this time.
            history: Include the preferences that have ended.

        Example:
            >>> [p.target for p in ana.preferences() if p.constraint]
            ['peanuts', 'vegetarian']
        """
        graph = self._services.graphs.load(self.id, Parts.MEMORIES, arguments.as_of_time(as_of))
        return Records(Preference, graph.preference_state.select(history))

    def communities(self, level: int = 0) -> Records[Community]:
        """Return the themes of the user's history, the largest first. Small talk is one, and comes last.

        Args:
            level: 0 for the broadest themes, or 1 for the narrower ones within them.
        """
        return self._queries().communities(arguments.whole_number("level", level))

    def profile(self) -> Profile:
        """Return notes on the user, from confident memories only. Brackets in them cite events by id."""
        return write_profile(
            self.id, self._services.graphs.load_reclustered(self.id), self._services.hidden_topics
        )

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        filters: Filters | None = None,
    ) -> Records[Hit]:
        """Search the user's events.

        Args:
            query: A question, or any text.
            k: The most hits to return.
            as_of: Use only the events up to this time, and read "last week" in the query against it.
                A date alone is the start of that day.
            mode: "local" ranks by the query and the graph, "global" samples every theme, "drift" searches the
                closest themes first, and "flat" ignores the graph. "auto" chooses from the query.
            filters: Only the events that meet all of these conditions, such as `{"session": "s1",
                "time": {"gte": "2025-01-01"}, "metadata.stars": {"in": [4, 5]}}`. A condition is a value, or
                some of ne, in, nin, gt, gte, lt, lte and contains. "or" takes a list of filters, "not" one.

        Returns:
            The hits, the best first.

        Raises:
            InputError: A filter has an unknown field or operator.

        Example:
            >>> ana.search("What is my dog called?", k=1)[0].text
            'My dog is called Biscuit. He is a border collie and never gets tired.'
        """
        queries = self._queries(as_of=as_of, mode=mode, filters=filters)
        return queries.search(arguments.query(query), arguments.whole_number("k", k))

    def context(
        self,
        query: str,
        max_tokens: int = CONTEXT_TOKENS,
        *,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
    ) -> Context:
        """Gather what an LLM needs to answer a query for this user.

        Args:
            query: The user's question or request.
            max_tokens: The most tokens that the context's text may take.
            as_of, mode: As for `search`.
            cohorts: Add what similar users tend to choose.
            prompt: How the context and its messages are worded.
            filters: As for `search`. Nothing from another event is in the context, but constraints stay.
            document_filters: The same, for the shared documents.

        Returns:
            The text, chat messages that hold it, and the records that it was made from.

        Example:
            >>> "must avoid peanuts" in ana.context("What should I cook tonight?").text
            True
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters)
        return queries.context(arguments.query(query))

    def ask(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        agents: bool = False,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
    ) -> Answer:
        """Answer a query from the user's graph. With no LLM, the answer quotes its evidence.

        Args:
            query, max_tokens, as_of, mode, cohorts, prompt, filters, document_filters: As for `context`.
            agents: Let the agents refine the search and review the draft.

        Returns:
            The answer, with its citations, context and any warnings.

        Raises:
            ModelError: The LLM failed.

        Example:
            >>> ana.ask("What is my dog called?").citations[0].id
            'ana-10'
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters)
        return queries.answer(arguments.query(query), Orchestrator() if agents else None)

    async def aask(self, query: str, **options: Any) -> Answer:
        """Run `ask` on a thread, so that the event loop is not blocked. It takes the same arguments."""
        return await asyncio.to_thread(self.ask, query, **options)

    def ask_stream(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
    ) -> AnswerStream:
        """Answer a query piece by piece. The arguments are those of `context`.

        Returns:
            An iterator over the text. Its `answer` has the citations and warnings.

        Raises:
            ModelError: The LLM failed, which may happen during the iteration.

        Example:
            >>> stream = ana.ask_stream("What is my dog called?")
            >>> "".join(stream) == stream.answer.text
            True
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters)
        return queries.stream(arguments.query(query))

    def session(self, *, max_tokens: int = CONTEXT_TOKENS, prompt: Prompt | None = None) -> Session:
        """Start a conversation with the agents, which learn from its messages, clicks and feedback.

        Args:
            max_tokens, prompt: As for `context`. They apply to every answer of the session.
        """
        return Session(self._queries(max_tokens, prompt=prompt))

    def tools(self) -> Tools:
        """Return OpenAI function schemas and their dispatcher, bound to this user."""
        return tools_for(self._queries())

    def export_training_data(
        self,
        path: str | os.PathLike[str],
        *,
        format: TrainingFormat = "chat",
        max_tokens: int = CONTEXT_TOKENS,
        prompt: Prompt | None = None,
    ) -> int:
        """Write examples for fine-tuning, as JSON Lines.

        Args:
            path: The file to write.
            format: "chat" for replies with their context. "openai-dpo" or "trl-dpo" for pairs from feedback.
            max_tokens, prompt: As for `context`.

        Returns:
            The number of examples written.
        """
        queries = self._queries(max_tokens, prompt=prompt)
        return write_training_data(
            queries, arguments.path(path), arguments.choice("format", format, TrainingFormat)
        )

    def search_documents(
        self, query: str, k: int = 10, *, unseen: bool = False, filters: Filters | None = None
    ) -> Records[Hit]:
        """Search the shared documents, and rank them for this user.

        Args:
            query: A question, or any text.
            k: The most hits to return.
            unseen: Leave out the documents that are already in the user's history.
            filters: As for `search`, on a document's id, title, text, tags and metadata.

        Returns:
            The hits, the best first. None breaks one of the user's known constraints, or a limit of
            somebody whom the query is about. Each one's `why` names what was left out in its place.

        Example:
            >>> [hit.id for hit in ana.search_documents("lentils", k=1)]
            ['r02']
        """
        count, meets = arguments.whole_number("k", k), parse_filters(filters, Document)
        return self._services.recommender.search(self.id, arguments.query(query), count, unseen, meets)

    def recommend(self, k: int = 10, *, filters: Filters | None = None) -> Records[Hit]:
        """Recommend items that the user has not seen, from their tastes and from other users' choices.

        Args:
            k: The most items to return.
            filters: As for `search_documents`.

        Returns:
            The hits, the best first. Each one's `why` gives the reason.
        """
        count = arguments.whole_number("k", k)
        return self._services.recommender.recommend(self.id, count, parse_filters(filters, Document))

    def rank(
        self,
        candidates: Iterable[str | int | Document | Hit | Mapping[str, Any]],
        query: str | None = None,
        *,
        filters: Filters | None = None,
    ) -> Records[Hit]:
        """Put your own candidates in the order that this user would prefer.

        Args:
            candidates: Item ids, documents, hits or plain texts.
            query: What the user is looking for, if anything.
            filters: As for `search_documents`.

        Returns:
            The candidates as hits, the best first, without those that break a constraint.

        Example:
            >>> [hit.id for hit in ana.rank(["peanut brittle", "apple pie"])]
            ['apple pie']
        """
        asked = None if query is None else arguments.query(query)
        meets = parse_filters(filters, Document)
        return self._services.recommender.rank(self.id, arguments.candidates(candidates), asked, meets)

    def predict_label(self, text: str, labels: Iterable[str] | None = None) -> Prediction[str]:
        """Predict the label that the user would give a text, from the events that they and others labelled.

        Args:
            text: The text to label.
            labels: The labels to choose from. By default, the user's own and the common ones.

        Returns:
            The prediction. Its value is None if there is no label to choose from.
        """
        allowed = arguments.labels(labels)
        return self._services.recommender.label(self.id, arguments.text("text", text), allowed)

    def predict_rating(self, text: str | None = None, item: str | int | None = None) -> Prediction[float]:
        """Predict the user's rating, on their own scale, from ratings and from what they said that they like.

        Args:
            text: The text of their review.
            item: The item's id.

        Returns:
            The prediction, with its confidence and evidence.

        Raises:
            InputError: Neither a text nor an item was given.

        Example:
            >>> 1 <= ana.predict_rating(item="f03").value <= 5
            True
        """
        return self._services.recommender.rating(self.id, *arguments.review_and_item(text, item))

    def forget(
        self,
        *,
        event: str | Event | Iterable[str | Event] | None = None,
        about: str | None = None,
        before: TimeLike | None = None,
        dry_run: bool = False,
    ) -> Records[Event]:
        """Erase the events that meet every condition given, and all derived from them. This is final.

        Args:
            event: An event or its id, or several.
            about: Words that the events name, in any inflection.
            before: A time that the events are earlier than.
            dry_run: Only return the events.

        Returns:
            The events that were, or would be, erased.

        Raises:
            InputError: No condition was given.
            StoreError: Another connection kept the file from being scrubbed. The next forget finishes it.

        Example:
            >>> [event.id for event in ana.forget(about="astronomy", dry_run=True)]
            ['ana-24']
        """
        selection = arguments.selection(event, about, before)
        return Records(Event, forgetting.forget_events(self._services, [self.id], selection, dry_run))

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the user's data to a file that only its owner can read.

        Args:
            path: A ".json" file gets everything, and `ingest` reads it back. A ".graphml" file gets the
                graph, and a ".csv" file the events.

        Raises:
            InputError: The suffix is none of these, or the file cannot be written.
        """
        self._exporter.write(arguments.path(path))

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """Return the whole graph. Each node has a `kind` and a `label`, and each edge a `relation`."""
        return self._exporter.networkx()

    def to_igraph(self) -> Any:
        """Return the graph of `to_networkx` as an `igraph.Graph`."""
        return self._exporter.igraph()

    def plot(self, query: str | None = None, *, mode: Mode = "auto") -> "Figure":
        """Draw the user's themes, likes and dislikes, and return the Matplotlib figure.

        Args:
            query: Draw only the part of the graph behind this query's hits.
            mode: As for `search`.
        """
        if query is None:
            return self._exporter.plot_overview()
        return self._exporter.plot_search(arguments.query(query), arguments.query_options(mode=mode))

    def plot_timeline(self) -> "Figure":
        """Draw when each preference held, and return the Matplotlib figure."""
        return self._exporter.plot_timeline()

    def explore(self, path: str | os.PathLike[str] = "graph.html") -> Page:
        """Write a web page in which to search and click through the graph. It works offline.

        Args:
            path: The ".html" file to write.

        Returns:
            The page, which shows inline in a notebook.
        """
        return self._exporter.write_page(arguments.path(path))

    def _queries(self, *options: Any, **named_options: Any) -> QueryService:
        return QueryService(self._services, self.id, arguments.query_options(*options, **named_options))

    def _blocks(self) -> Iterable[Block]:
        return self.profile()._blocks()

    def __repr__(self) -> str:
        return f"User({self.id!r})"
