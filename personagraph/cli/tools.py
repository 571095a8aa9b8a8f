"""The commands for the interactive page, the MCP server and evaluation."""

from typing import Annotated

from typer import Argument, Option, Typer

from personagraph.cli.options import DEFAULT_STORE, Embedder, Json, Nlp, Reader, Store, UserId, open_user
from personagraph.cli.output import show

app = Typer()

DATASETS = (
    "locomo, longmemeval, personabench, prefeval, laps, profiles, ikat, lamp, themes, movielens, news, "
    "reviews; or questions, for your own."
)


@app.command()
def explore(
    file: Annotated[str, Argument(help="The HTML file to write.")] = "graph.html",
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
) -> None:
    """Write a user's graph as an interactive HTML page that works offline."""
    with open_user(store, user, embedder=embedder) as person:
        show(f"Wrote {person.explore(file).path}. Open it in a browser.")


@app.command()
def mcp(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
) -> None:
    """Serve one user's tools to an MCP client, on standard input and output."""
    import asyncio

    from personagraph.integrations.mcp import serve

    with open_user(store, user, embedder=embedder, nlp=nlp, reader=reader) as person:
        asyncio.run(serve(person.tools()))


@app.command("eval")
def evaluate(
    dataset: Annotated[str, Argument(help=DATASETS)],
    path: Annotated[str, Argument(help="The data set's original file or folder.")],
    store: Annotated[str | None, Option(help="Your store, or a file for the data set's graphs.")] = None,
    ablate: Annotated[bool, Option("--ablate", help="Also score without each ranking feature.")] = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Measure quality on a data set, compared with baselines."""
    from personagraph import evaluation

    show(evaluation.evaluate(dataset, path, store=store, embedder=embedder, ablate=ablate), as_json)
