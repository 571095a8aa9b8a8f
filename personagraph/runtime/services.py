"""An open store with its models and caches, and the writes that keep them in step."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any
from weakref import WeakValueDictionary

from personagraph.indexing import ingest
from personagraph.indexing.analyser import Analyser
from personagraph.indexing.config import ExtractorChoice, ModelConfig, choose_extractors
from personagraph.indexing.identity import resolve_user
from personagraph.indexing.messages import add_messages
from personagraph.indexing.parallel.workers import WorkerConfig
from personagraph.indexing.rebuild import rebuild
from personagraph.indexing.writer import Writer
from personagraph.logs import ChatTurn, LogSource, Options
from personagraph.models import LLM, Reranker, choose_llm, choose_reranker
from personagraph.models.questions import parse_question
from personagraph.models.topics import topics_named
from personagraph.models.usage import UsageTracker
from personagraph.progress import ProgressChoice, show_progress
from personagraph.recommend.fields import CatalogueFields
from personagraph.records import (
    Event,
    IngestReport,
    InputError,
    ModelError,
    PersonaGraphError,
    Settings,
    Turn,
)
from personagraph.records.settings import field_key
from personagraph.runtime.crowd import CrowdModels
from personagraph.runtime.graphs import GraphService
from personagraph.runtime.recommender import Recommender
from personagraph.runtime.summaries import Summarizer
from personagraph.stores import Auth, Location, ProjectionStore, open_store

logger = logging.getLogger(__name__)

# Projecting a graph costs as much as its history is long, which is too much for one `add` past this length.
MAX_EVENTS_PROJECTED_ON_ADD = 2000
WARM_UP = "I love tea. What should I drink?"


class SessionMark:
    """Stands for the time between two of a user's calls to forget."""


class Services:
    """What all users of one `PersonaGraph` share. The arguments are that class's."""

    def __init__(
        self,
        location: Location,
        models: ModelConfig,
        settings: Settings,
        *,
        auth: Auth | None = None,
        llm: str | LLM | None = None,
        extractors: ExtractorChoice | Iterable[ExtractorChoice] | None = None,
        summarizer: str | LLM | None = None,
        reranker: str | Reranker | None = None,
        cluster: object = None,
        rebuild: bool = False,
    ) -> None:
        self.settings = settings
        self.llm = choose_llm(llm, settings)
        self.reranker = choose_reranker(reranker)
        summary_llm = self.llm if summarizer == "llm" and self.llm else choose_llm(summarizer, settings)
        if settings.rewrite_queries and not self.llm:
            raise InputError("The setting rewrite_queries needs llm=.")
        self.hidden_topics = topics_named(settings.hidden_topics) if settings.hidden_topics else frozenset()
        fields = CatalogueFields.named(settings.catalogue_fields)
        shown = chain(*fields.names.values()) if settings.prompt_fields is None else settings.prompt_fields
        self.prompt_fields = frozenset(map(field_key, shown))
        self._models, self._cluster = models, cluster
        self._import_failed = False
        # Held by a user's open sessions. Forgetting removes it, which tells them to start afresh.
        self.session_marks: WeakValueDictionary[str, SessionMark] = WeakValueDictionary()
        embedder, base_extractor = models.load()
        self.store = open_store(location, auth, timeout=settings.store_timeout)
        try:
            extra_extractors = choose_extractors(
                extractors, self.llm, settings, self.store, models.load_reader()
            )
            self.analyser = Analyser(embedder, base_extractor, extra_extractors, redact=settings.redact)
            self.writer = Writer(self.store, self.analyser)
            self.graphs = GraphService(self.writer, settings)
            self.crowd = CrowdModels(self.writer)
            self.recommender = Recommender(self.graphs, self.crowd, self.analyser, settings, self.llm, fields)
            self.summarizer = Summarizer(summary_llm, self.store) if summary_llm else None
            if rebuild:
                self.rebuild(None, None, change_embedder=True)
            self.writer.check_embedder()
            self.writer.suggest_rebuild()
        except BaseException:
            self.store.close(keep_empty=False)
            raise

    def user_id(self, id: str) -> str:
        return resolve_user(self.store, id)

    def load_models(self) -> None:
        """Load now what the first add and the first question would wait for."""
        try:
            self.analyser.first_pass([Turn(Event(user="", text=WARM_UP))])
            parse_question(WARM_UP)
        except ModelError as error:  # calls that need no model still work, and the others try again
            logger.warning("A model was not loaded: %s", error)

    def ingest(
        self, source: LogSource, options: Options, progress: ProgressChoice, cluster: object
    ) -> IngestReport:
        with self._importing():
            report = ingest.ingest(self.writer, source, options, self._workers(cluster), progress)
        self._project_outdated(progress)
        return report

    def add_event(self, user: str, fields: Mapping[str, Any], usage: UsageTracker | None = None) -> Event:
        event = ingest.add_event(self.writer, {**fields, "user": user}, usage or UsageTracker(warn=True))
        self._project_after_add(user)
        return event

    def add_messages(self, user: str, turns: Sequence[ChatTurn], **shared: Any) -> list[Event]:
        events = add_messages(self.writer, user, turns, shared)
        self._project_after_add(user)
        return events

    def add_documents(self, source: LogSource, options: Options, progress: ProgressChoice) -> IngestReport:
        with self._importing():
            report = ingest.add_documents(self.writer, source, options, progress)
        self._project_outdated(progress)
        return report

    def remove_documents(self, ids: Sequence[str]) -> IngestReport:
        report = ingest.remove_documents(self.store, ids)
        self._project_outdated(None)
        return report

    def rebuild(self, progress: ProgressChoice, cluster: object, *, change_embedder: bool = False) -> None:
        if not change_embedder:
            self.writer.check_embedder()
        rebuild(self.writer, self._workers(cluster), progress)
        self._project_outdated(progress)

    def close(self) -> None:
        self.crowd.close()
        self.graphs.close()
        self.store.close(keep_empty=not self._import_failed)

    @contextmanager
    def _importing(self) -> Iterator[None]:
        """A new store is not left behind, empty, by an import that was refused."""
        try:
            yield
        except BaseException:
            self._import_failed = True
            raise

    def _workers(self, cluster: object) -> WorkerConfig:
        cluster = self._cluster if cluster is None else cluster
        return WorkerConfig(self._models, self.settings.workers, cluster)

    def _project_after_add(self, user: str) -> None:
        try:
            store = self.store
            if isinstance(store, ProjectionStore) and store.event_count(user) <= MAX_EVENTS_PROJECTED_ON_ADD:
                self.graphs.project(user)
        except PersonaGraphError as error:  # the events are saved, and the caller must not add them twice
            logger.warning("The projection of %r was not updated: %s", user, error)

    def _project_outdated(self, progress: ProgressChoice) -> None:
        if isinstance(self.store, ProjectionStore):
            with show_progress(progress) as bar:
                users = self.store.outdated_users()
                bar.start("Linking graphs", len(users))
                for user in users:
                    self.graphs.project(user)
                    bar.advance(1)
