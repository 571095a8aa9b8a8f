"""The options that several commands take, and opening what they name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

import personagraph
from personagraph.records import PersonaGraphError

DEFAULT_STORE = "users.db"

Store = Annotated[
    str, Option("--store", envvar="PERSONAGRAPH_STORE", help="The store's file, or a neo4j:// address.")
]
UserId = Annotated[str | None, Option("--user", help="The user's id. A store with one user needs none.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Embedder = Annotated[
    str | None, Option("--embedder", envvar="PERSONAGRAPH_EMBEDDER", help="A sentence-transformers model.")
]
Nlp = Annotated[
    str | None, Option("--nlp", envvar="PERSONAGRAPH_NLP", help="A spaCy pipeline, or blank:LANGUAGE.")
]
Llm = Annotated[str | None, Option("--llm", help="What writes the answer, such as openai:gpt-4.1-mini.")]
Extractors = Annotated[
    list[str] | None, Option("--extractor", help="An LLM that adds to the rules: openai:MODEL.")
]
Query = Annotated[str, Argument(help="A question, or words to look for.")]
Count = Annotated[int, Option("-k", "--k", help="How many hits.")]
AsOf = Annotated[str | None, Option("--as-of", help="Use only what had happened by this time.")]


def open_existing(store: str, **options: Any) -> "personagraph.PersonaGraph":
    """A mistyped path must not become an empty store."""
    from personagraph.stores import is_missing

    if is_missing(store):
        raise PersonaGraphError(
            f"{store}: no such store. Name yours with --store, or make one with personagraph ingest."
        )
    return personagraph.PersonaGraph(store, **options)


@contextmanager
def open_user(store: str, user: str | None, **options: Any) -> Iterator["personagraph.User"]:
    with open_existing(store, **options) as graph:
        users = graph.users()
        if user is not None and user not in users:
            warnings.warn(f"{store} has no user {user!r}. personagraph users lists them.", stacklevel=1)
        if user is None:
            if len(users) != 1:
                raise PersonaGraphError(
                    f"{store} has {len(users):,} users. Pick one with --user; personagraph users lists them."
                )
            user = users[0]
        yield graph.user(user)
