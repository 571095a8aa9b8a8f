"""The commands that open a user's graph to a browser or an MCP client."""

import asyncio
from typing import Annotated

import typer

from personagraph.cli.options import DEFAULT_STORE, Embedder, Nlp, Store, UserId, open_user
from personagraph.cli.output import show

app = typer.Typer()


@app.command()
def explore(
    file: Annotated[str, typer.Argument(help="The HTML file to write.")] = "graph.html",
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
) -> None:
    """Write a page in which to click through a user's graph. It works offline."""
    with open_user(store, user, embedder=embedder) as person:
        show(f"Wrote {person.explore(file).path}. Open it in a browser.", False)


@app.command()
def mcp(
    store: Store = DEFAULT_STORE, user: UserId = None, embedder: Embedder = None, nlp: Nlp = None
) -> None:
    """Serve one user's tools to an MCP client, on standard input and output."""
    from personagraph.integrations.mcp import serve

    with open_user(store, user, embedder=embedder, nlp=nlp) as person:
        asyncio.run(serve(person.tools()))
