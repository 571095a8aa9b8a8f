"""The commands for the interactive page, the HTTP and MCP servers, and evaluation."""

from typing import Annotated

from typer import Argument, Option, Typer

from personagraph.cli.options import DEFAULT_STORE, Embedder, Json, Llm, Nlp, Reader, Store, UserId, open_user
from personagraph.cli.output import show

app = Typer()

DATASETS = (
    "locomo, longmemeval, personabench, prefeval, laps, profiles, ikat, lamp, themes, movielens, news, "
    "headlines, reviews; or questions, for your own."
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


@app.command()
def serve(
    store: Store = DEFAULT_STORE,
    host: Annotated[str, Option(help="The address to bind. Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, Option(min=1, help="The number of processes.")] = 1,
    llm: Llm = None,
    redact: Annotated[
        bool, Option("--redact", help="Mask contact details, account numbers and keys.")
    ] = False,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
) -> None:
    """Serve the API over HTTP. If PERSONAGRAPH_API_KEY is set, it is the bearer token."""
    from personagraph.server.workers import serve

    serve(host, port, workers, store=store, llm=llm, redact=redact, embedder=embedder, nlp=nlp, reader=reader)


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
