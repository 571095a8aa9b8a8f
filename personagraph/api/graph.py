"""PersonaGraph: a store, and the models that fill it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Self

from personagraph import indexing
from personagraph.api import arguments, forgetting
from personagraph.api.arguments import Moment, names, user_id, whole_number
from personagraph.api.choosing import Chooser
from personagraph.api.services import Services
from personagraph.api.user import User
from personagraph.cohorts import Crowd
from personagraph.extractors import ExtractorChoice
from personagraph.indexing import (
    CatalogueLoader,
    GraphLoader,
    Helpers,
    ProgressChoice,
    Recipe,
    Summarizer,
    Writer,
)
from personagraph.logs import DateOrder, LogFormat, LogSource, OnError, Options
from personagraph.models import (
    LLM,
    Embedder,
    Reranker,
    choose_llm,
    choose_reranker,
)
from personagraph.records import Cohort, IngestReport, PersonaGraphError, Records, Settings, SimilarUser
from personagraph.stores import Auth, Browsable, Location, open_store
from personagraph.stores.neo4j.address import credentials

if TYPE_CHECKING:
    from spacy.language import Language


class PersonaGraph:
    """The graphs of many users, kept in one store.

    Args:
        store: The path of an SQLite file, which is created if need be, ":memory:", or "neo4j://HOST".
        auth: A Neo4j account's name and password. By default, NEO4J_USERNAME and NEO4J_PASSWORD.
        embedder: A sentence-transformers model's name or path, or an object with `name` and `embed(texts)`.
        nlp: A spaCy pipeline, its name or its folder, or "blank:LANGUAGE" for no model.
        llm: What writes answers: "openai:MODEL", "local:MODEL", or an object with `complete`.
        extractors: What adds to the built-in rules: LLMs, or objects with `name` and `extract(turns)`.
        summarizer: An LLM that writes community summaries, which are otherwise extractive.
        reranker: A cross-encoder's name, or an object with `score(query, texts)`.
        rebuild: Derive everything again on opening. This is how a store moves to another embedder.
        cluster: The Dask cluster for that, and for each `ingest` and `rebuild` that names none.
    """

    def __init__(
        self,
        store: Location,
        *,
        auth: Auth | None = None,
        embedder: str | Embedder | None = None,
        nlp: str | os.PathLike[str] | Language | None = None,
        llm: str | LLM | None = None,
        extractors: ExtractorChoice | Iterable[ExtractorChoice] | None = None,
        summarizer: str | LLM | None = None,
        reranker: str | Reranker | None = None,
        settings: Settings | None = None,
        rebuild: bool = False,
        cluster: object = None,
    ) -> None:
        settings = settings or Settings()
        answerer = choose_llm(llm, settings)
        author = answerer if summarizer == "llm" and answerer else choose_llm(summarizer, settings)
        chosen_reranker = choose_reranker(reranker)
        if settings.rewrite_queries and not answerer:
            raise PersonaGraphError("The setting rewrite_queries needs llm=.")
        listed = list(extractors) if isinstance(extractors, Iterator) else extractors
        self._recipe = Recipe(embedder, nlp, listed, answerer, settings)
        self._auth, self._cluster = auth, cluster
        basic = self._recipe.basic()
        opened = open_store(store, auth)
        try:
            self._writer = Writer(opened, self._recipe.analyser(opened, basic))
            loader = GraphLoader(self._writer, settings)
            if rebuild:
                indexing.rebuild(self._writer, self._helpers(None), None)
                loader.show_outdated(None)
            self._writer.check_embedder()
        except BaseException:
            opened.close()
            raise
        self._formats: list[LogFormat] = []
        self._crowd = Crowd(opened, CatalogueLoader(self._writer).get)
        self._services = Services(
            self._writer,
            loader,
            settings,
            answerer,
            Summarizer(author, opened) if author else None,
            chosen_reranker,
            Chooser(loader, self._crowd, self._writer.analyser, settings, answerer),
        )

    def ingest(
        self,
        source: LogSource,
        *,
        user: str | None = None,
        format: str | LogFormat | None = None,
        columns: Mapping[str, str] | None = None,
        speaker: str | None = None,
        date_order: DateOrder | None = None,
        encoding: str | None = None,
        on_error: OnError = "raise",
        progress: ProgressChoice = None,
        cluster: object = None,
    ) -> IngestReport:
        """Import events from a file, a folder, a zip, a DataFrame, or an iterable of dicts or Events.

        Args:
            user: The owner of rows that name none.
            format: A kind of file or export, if it is not recognised.
            columns: For a field that goes by another name, its column: `{"user": "customer"}`.
            speaker: Who the user is in a chat, or which of an export's profiles.
            date_order: "dmy" or "mdy", if no date in a file tells.
            encoding: That of text which is not UTF-8, UTF-16 or Windows-1252.
            on_error: With "raise", one bad row refuses the import and nothing is written. "skip" lists it.
            progress: True or False to force a bar on or off, or a function of (stage, done, total).
            cluster: A Dask client or a scheduler's address, whose workers then do the reading.
        """
        owner = None if user is None else user_id(user)
        options = Options(
            user=owner,
            format=format,
            columns=columns,
            speaker=speaker,
            date_order=date_order,
            encoding=encoding,
            on_error=on_error,
            registered=self._formats,
        )
        report = indexing.ingest(self._writer, source, options, self._helpers(cluster), progress)
        self._services.loader.show_outdated(progress)
        return report

    def register_format(self, format: LogFormat) -> None:
        """Let `ingest` recognise an export of your own, for as long as this graph is open."""
        if not isinstance(format, LogFormat):
            raise PersonaGraphError(f"register_format takes a LogFormat, not a {type(format).__name__}.")
        self._formats.append(format)

    def add_documents(
        self,
        source: LogSource,
        *,
        format: str | None = None,
        columns: Mapping[str, str] | None = None,
        encoding: str | None = None,
        on_error: OnError = "raise",
        progress: ProgressChoice = None,
    ) -> IngestReport:
        """Import shared documents, also from a folder of text and Markdown. The options are `ingest`'s."""
        options = Options(
            shape="document", format=format, columns=columns, encoding=encoding, on_error=on_error
        )
        report = indexing.add_documents(self._writer, source, options, progress)
        self._services.loader.show_outdated(progress)
        return report

    def remove_documents(self, ids: Iterable[str | int]) -> IngestReport:
        """Events that point to them stay. An unknown id is counted as skipped."""
        report = indexing.remove_documents(self._writer.store, names("ids", ids))
        self._services.loader.show_outdated(None)
        return report

    def users(self) -> Records[str]:
        """The ids of all users who have events."""
        return Records(str, self._writer.store.users())

    def user(self, id: str | int) -> User:
        """A handle on one user. An unknown user is simply empty."""
        return User(user_id(id), self._services)

    def similar_users(self, id: str | int, k: int = 10) -> Records[SimilarUser]:
        """The users who share most items and topics with this one. For the operator, never for a prompt."""
        user, interests = user_id(id), self._crowd.grouping.get().interests
        return Records(SimilarUser, interests.similar(user, self._crowd.links_of(user), whole_number("k", k)))

    def cohorts(self) -> Records[Cohort]:
        """Groups of users with like interests, the largest first. For the operator, never for a prompt."""
        return Records(Cohort, self._crowd.grouping.get().cohorts())

    def forget_user(self, id: str | int) -> int:
        """Erase all that is held on a user, or was derived from it. Returns the number of events."""
        return forgetting.forget_user(self._services, user_id(id))

    def forget(self, *, before: Moment, dry_run: bool = False) -> int:
        """Erase every user's events from before a time. Returns their number."""
        selection = arguments.selection(None, None, before)
        return len(forgetting.forget_events(self._services, self.users(), selection, dry_run))

    def rebuild(self, *, progress: ProgressChoice = None, cluster: object = None) -> None:
        """Derive everything again from the events and documents. An interrupted run is resumed."""
        self._writer.check_embedder()
        indexing.rebuild(self._writer, self._helpers(cluster), progress)
        self._services.loader.show_outdated(progress)

    def close(self) -> None:
        self._services.loader.clear()
        self._writer.store.close()

    def _helpers(self, cluster: object) -> Helpers:
        store, cluster = self._writer.store, self._cluster if cluster is None else cluster
        is_shared = cluster is not None and isinstance(store, Browsable)
        return Helpers(self._recipe, cluster, (store.name, credentials(self._auth)) if is_shared else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"PersonaGraph({self._writer.store.name!r})"
