"""The commands about shared documents and the crowd."""

from typing import Annotated

import typer

from personagraph.cli.options import (
    DEFAULT_STORE,
    Count,
    Embedder,
    Json,
    Query,
    Store,
    UserId,
    open_existing,
    open_user,
)
from personagraph.cli.output import show, show_table

app = typer.Typer()


@app.command()
def recommend(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List items that a user has not seen and may like."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.recommend(k), ["id", "text", "why"], as_json)


@app.command()
def search_documents(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    unseen: Annotated[bool, typer.Option("--unseen", help="Leave out what the user has seen.")] = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Search the shared documents, for one user."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.search_documents(query, k, unseen=unseen), ["id", "text", "why"], as_json)


@app.command()
def remove_documents(
    ids: Annotated[list[str], typer.Argument(help="The documents' ids.")],
    store: Store = DEFAULT_STORE,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Take documents out of the catalogue."""
    with open_existing(store, embedder=embedder) as graph:
        show(graph.remove_documents(ids), as_json)


@app.command()
def cohorts(store: Store = DEFAULT_STORE, embedder: Embedder = None, as_json: Json = False) -> None:
    """List groups of users with like interests."""
    with open_existing(store, embedder=embedder) as graph:
        show_table(graph.cohorts(), ["title", "summary", "users"], as_json)
