"""PersonaGraph: a store, and the models that fill it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from personagraph.api import arguments
from personagraph.api.arguments import TimeLike
from personagraph.api.user import User
from personagraph.indexing.config import ExtractorChoice, ModelConfig
from personagraph.logs import DateOrder, LogFormat, LogSource, OnError, Options
from personagraph.models import LLM, Embedder, Reranker
from personagraph.progress import ProgressChoice
from personagraph.records import Cohort, IngestReport, Records, Settings, SimilarUser
from personagraph.runtime import forgetting
from personagraph.runtime.services import Services
from personagraph.stores import Auth, Location

if TYPE_CHECKING:
    from spacy.language import Language


class PersonaGraph:
    """The knowledge graphs of many users, kept in one store. It is safe to share between threads.

    Args:
        store: The path of an SQLite file, which is created if need be, ":memory:", or "neo4j://HOST".
        auth: A Neo4j account's name and password. By default, NEO4J_USERNAME and NEO4J_PASSWORD.
        embedder: A sentence-transformers model's name or path, or an object with `name` and `embed(texts)`.
        nlp: A spaCy pipeline, its name or its folder, or "blank:LANGUAGE" for no model.
        reader: The folder of a reader that you trained, in place of the built-in one.
        llm: The LLM that writes answers: "openai:MODEL", "local:MODEL", or an object with `complete`.
        extractors: Extractors to run beside the built-in one: LLMs, or objects with `name` and `extract`.
        summarizer: An LLM that writes community summaries, which are otherwise extractive.
        reranker: A cross-encoder's name, or an object with `score(query, texts)`.
        settings: Limits, time-outs and switches.
        rebuild: Derive everything again on opening. This is how a store moves to another embedder.
        cluster: The Dask cluster for that, and for each `ingest` and `rebuild` that names none.

    Raises:
        StoreError: The store cannot be opened, or was built with another embedder.
        InputError: An argument is invalid. Any call may raise this, or a StoreError or a ModelError.

    Example:
        The examples of the other calls use this `graph` and `ana`.

        >>> from personagraph import PersonaGraph, sample
        >>> graph = PersonaGraph(":memory:")
        >>> reports = graph.add_documents(sample.CATALOGUE), graph.ingest(sample.EVENTS)
        >>> ana = graph.user("ana")
    """

    def __init__(
        self,
        store: Location,
        *,
        auth: Auth | None = None,
        embedder: str | Embedder | None = None,
        nlp: str | os.PathLike[str] | Language | None = None,
        reader: str | os.PathLike[str] | None = None,
        llm: str | LLM | None = None,
        extractors: ExtractorChoice | Iterable[ExtractorChoice] | None = None,
        summarizer: str | LLM | None = None,
        reranker: str | Reranker | None = None,
        settings: Settings | None = None,
        rebuild: bool = False,
        cluster: object = None,
    ) -> None:
        self._formats: list[LogFormat] = []
        self._services = Services(
            store,
            ModelConfig(embedder, nlp, reader),
            settings or Settings(),
            auth=auth,
            llm=llm,
            extractors=extractors,
            summarizer=summarizer,
            reranker=reranker,
            cluster=cluster,
            rebuild=rebuild,
        )

    def ingest(
        self,
        source: LogSource,
        *,
        user: str | None = None,
        format: str | LogFormat | None = None,
        columns: Mapping[str, str] | None = None,
        kinds: Mapping[str, str] | None = None,
        speaker: str | None = None,
        date_order: DateOrder | None = None,
        encoding: str | None = None,
        on_error: OnError = "raise",
        progress: ProgressChoice = None,
        cluster: object = None,
    ) -> IngestReport:
        """Import events. Importing the same log again changes nothing.

        Args:
            source: A file, a folder, a zip, a DataFrame, or an iterable of dicts or Events.
            user: The owner of rows that name none.
            format: The kind of file or export, if it is not recognised.
            columns: The column of each field that goes by another name: `{"user": "customer"}`.
            kinds: The kind for each word of the log that is not recognised: `{"rsvp": "click"}`.
            speaker: Who the user is in a chat, or which of an export's profiles.
            date_order: "dmy" or "mdy", if no date in a file shows which.
            encoding: The encoding of text that is not UTF-8, UTF-16 or Windows-1252.
            on_error: With "raise", one bad row refuses the import. With "skip", the report lists it.
            progress: True or False to force a bar on or off, or a function of (stage, done, total).
            cluster: A Dask client or a scheduler's address. Its workers then run the models.

        Returns:
            How many rows were added, updated, unchanged and skipped, and how they were read.

        Raises:
            InputError: The source cannot be read, or has a bad row. Nothing was written.

        Example:
            >>> graph.ingest([{"user": "zoe", "text": "I love hiking.", "time": "2025-03-01"}]).added
            1
        """
        options = arguments.log_options(
            user,
            format=format,
            columns=columns,
            kinds=kinds,
            speaker=speaker,
            date_order=date_order,
            encoding=encoding,
            on_error=on_error,
            registered=self._formats,
        )
        return self._services.ingest(source, options, progress, cluster)

    def register_format(self, format: LogFormat) -> None:
        """Let `ingest` recognise an export of your own, for as long as this graph is open.

        Args:
            format: How to recognise and read it. `LogFormat` has an example.
        """
        self._formats.append(arguments.instance("format", format, LogFormat))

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
        """Add or replace documents in the catalogue that all users share.

        Args:
            source: Anything that `ingest` reads, or a folder of text and Markdown files.
            format, columns, encoding, on_error, progress: As for `ingest`.

        Returns:
            How many documents were added, updated, unchanged and skipped.

        Raises:
            InputError: The source cannot be read, or has a bad row. Nothing was written.

        Example:
            >>> graph.add_documents([{"id": "b7", "title": "Atlas of Clouds", "tags": ["books"]}]).added
            1
        """
        options = Options(
            record_type="document", format=format, columns=columns, encoding=encoding, on_error=on_error
        )
        return self._services.add_documents(source, options, progress)

    def remove_documents(self, ids: Iterable[str | int]) -> IngestReport:
        """Remove documents from the catalogue. The events that refer to them stay.

        Args:
            ids: The documents' ids.

        Returns:
            How many were removed. An unknown id counts as skipped.

        Example:
            >>> graph.remove_documents(["r01", "unknown"]).removed
            1
        """
        return self._services.remove_documents(arguments.names("ids", ids))

    def users(self) -> Records[str]:
        """Return the ids of all users who have events, sorted."""
        return Records(str, self._services.store.users())

    def user(self, id: str | int) -> User:
        """Return a handle on the user with this id. An unknown user has an empty graph."""
        return User(self._services.user_id(arguments.user_id(id)), self._services)

    def similar_users(self, id: str | int, k: int = 10) -> Records[SimilarUser]:
        """Find the users who share the most items and topics with one user.

        The result names other people, so it is for the operator and never for a prompt.

        Args:
            id: The user's id.
            k: The most users to return.

        Returns:
            The users, the most similar first.

        Example:
            >>> len(graph.similar_users("ana", k=2))
            2
        """
        user, count = self.user(id).id, arguments.whole_number("k", k)
        return Records(SimilarUser, self._services.crowd.similar_users(user, count))

    def cohorts(self) -> Records[Cohort]:
        """Return the groups of users with similar interests, largest first. Never put them in a prompt."""
        return Records(Cohort, self._services.crowd.grouping.get().cohorts())

    def forget_user(self, id: str | int) -> int:
        """Erase a user's events and everything derived from them. This cannot be undone.

        Args:
            id: The user's id.

        Returns:
            The number of events erased.

        Raises:
            StoreError: Another connection kept the file from being scrubbed. The next forget finishes it.

        Example:
            >>> graph.forget_user("ana")
            61
        """
        return forgetting.forget_user(self._services, self.user(id).id)

    def forget(self, *, before: TimeLike, dry_run: bool = False) -> int:
        """Erase every user's older events and everything derived from them. This cannot be undone.

        Args:
            before: Events earlier than this are erased. Events with no time stay.
            dry_run: Only count them.

        Returns:
            The number of events.

        Raises:
            StoreError: As for `forget_user`.

        Example:
            >>> graph.forget(before="2020-01-01", dry_run=True)
            0
        """
        selection = arguments.selection(None, None, before, None)
        return len(forgetting.forget_events(self._services, self.users(), selection, dry_run))

    def rebuild(self, *, progress: ProgressChoice = None, cluster: object = None) -> None:
        """Derive everything again from the events and documents. An interrupted run is resumed.

        Args:
            progress, cluster: As for `ingest`.
        """
        self._services.rebuild(progress, cluster)

    def close(self) -> None:
        """Close the store. The end of a `with` block does the same."""
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"PersonaGraph({self._services.store.name!r})"
