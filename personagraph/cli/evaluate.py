"""The command that measures quality."""

from typing import Annotated

import typer

from personagraph.cli.options import Embedder, Json
from personagraph.cli.output import show

app = typer.Typer()

DATASETS = (
    "locomo, longmemeval, personabench, prefeval, laps, lamp, themes, movielens, news, reviews; "
    "or questions, for your own."
)


@app.command("eval")
def evaluate(
    dataset: Annotated[str, typer.Argument(help=DATASETS)],
    path: Annotated[str, typer.Argument(help="The data set's original file or folder.")],
    store: Annotated[
        str | None, typer.Option(help="Your store, or where to keep a data set's graphs.")
    ] = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also switch off each part in turn.")] = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Measure quality on a data set, beside flat search."""
    from personagraph import evaluation

    show(evaluation.evaluate(dataset, path, store=store, embedder=embedder, ablate=ablate), as_json)
