"""The command that measures quality."""

from typing import Annotated

import typer

from personagraph.cli.options import Json
from personagraph.cli.output import show

app = typer.Typer()


@app.command("eval")
def evaluate(
    dataset: Annotated[str, typer.Argument(help="laps or locomo.")],
    path: Annotated[str, typer.Argument(help="The data set's original file or folder.")],
    as_json: Json = False,
) -> None:
    """Measure quality on a data set."""
    from personagraph import evaluation

    show(evaluation.evaluate(dataset, path), as_json)
