"""The options that several commands share, and functions that open the store and user they name."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

import personagraph
from personagraph.records import InputError

logger = logging.getLogger(__name__)

DEFAULT_STORE = "users.db"

Store = Annotated[
    str, Option("--store", envvar="PERSONAGRAPH_STORE", help="The store's file, or a neo4j:// address.")
]
UserId = Annotated[str | None, Option("--user", help="The user's id. Optional if there is only one.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Embedder = Annotated[
    str | None, Option("--embedder", envvar="PERSONAGRAPH_EMBEDDER", help="A sentence-transformers model.")
]
Nlp = Annotated[
    str | None, Option("--nlp", envvar="PERSONAGRAPH_NLP", help="A spaCy pipeline, or blank:LANGUAGE.")
]
Reader = Annotated[
    str | None,
    Option("--reader", envvar="PERSONAGRAPH_READER", help="The folder of a reader that you trained."),
]
Llm = Annotated[str | None, Option("--llm", help="The LLM for answers, such as openai:gpt-4.1-mini.")]
Extractors = Annotated[
    list[str] | None, Option("--extractor", help="An LLM to use as an extra extractor: openai:MODEL.")
]
Query = Annotated[str, Argument(help="A question, or words to look for.")]
Count = Annotated[int, Option("-k", "--k", help="The number of results.")]
AsOf = Annotated[str | None, Option("--as-of", help="Use only the events up to this time.")]


def open_existing(store: str, **options: Any) -> "personagraph.PersonaGraph":
    """Opens a store but never creates one, so that a mistyped path is an error."""
    from personagraph.stores import is_missing

    if is_missing(store):
        raise InputError(f"{store}: no such store. Pass --store, or create one with 'personagraph ingest'.")
    return personagraph.PersonaGraph(store, **options)


@contextmanager
def open_user(store: str, user: str | None, **options: Any) -> Iterator["personagraph.User"]:
    """Opens the named user of an existing store, or its only user if none is named."""
    with open_existing(store, **options) as graph:
        users = graph.users()
        hint = "'personagraph users' lists them."
        if user is None:
            if len(users) != 1:
                raise InputError(f"{store} has {len(users):,} users. Choose one with --user; {hint}")
            user = users[0]
        elif graph.user(user).id not in users:
            logger.warning("%s has no user %r. %s", store, user, hint)
        yield graph.user(user)
