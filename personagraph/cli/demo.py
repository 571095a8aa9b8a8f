"""The tour of the made-up sample."""

from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

import personagraph
from personagraph import sample
from personagraph.cli.options import Llm
from personagraph.cli.output import answer_text
from personagraph.records.display import printable

app = typer.Typer()

QUESTION = "What should I cook for dinner tonight?"
USERS = ("ana", "ben")


@app.command()
def demo(
    store: Annotated[
        str, typer.Option(help="A file or a neo4j:// address to keep the graphs in.")
    ] = ":memory:",
    llm: Llm = None,
) -> None:
    """Build graphs from a made-up log, and ask two users the same question."""
    console = Console(highlight=False)
    with personagraph.PersonaGraph(store, llm=llm) as graph:
        console.print("Building graphs from the sample log. Its people and products are made up.")
        console.print(f"Catalogue: {graph.add_documents(sample.CATALOGUE)}")
        console.print(f"Events: {graph.ingest(sample.EVENTS)}")
        for name in USERS:
            _section(console, f"Profile of {name}", graph.user(name).profile())
        for name in USERS:
            _section(console, f"{name} asks: {QUESTION}", answer_text(graph.user(name).ask(QUESTION)))


def _section(console: Console, title: str, body: str) -> None:
    console.print()
    console.rule(title, align="left")
    console.print(Text(printable(body)), soft_wrap=True)
