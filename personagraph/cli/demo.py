"""The `demo` command, which runs on the made-up sample."""

from dataclasses import replace
from typing import Annotated

from typer import Option, Typer

import personagraph
from personagraph import sample
from personagraph.cli.options import Llm
from personagraph.cli.output import answer_text, show

app = Typer()

QUESTION = "What should I cook for dinner tonight?"
USERS = ("ana", "ben")


DemoStore = Annotated[str, Option(help="A file or a neo4j:// address to keep the graphs in.")]


@app.command()
def demo(store: DemoStore = ":memory:", llm: Llm = None) -> None:
    """Build graphs from a made-up log, and ask two users the same question."""
    from rich.console import Console

    console = Console(highlight=False)

    def section(title: str, body: str) -> None:
        console.print()
        console.rule(title, align="left")
        show(body)

    with personagraph.PersonaGraph(store, llm=llm) as graph:
        show("Building graphs from the sample log. Its people and products are made up.")
        reports = {"Catalogue": graph.add_documents(sample.CATALOGUE), "Events": graph.ingest(sample.EVENTS)}
        for name, report in reports.items():
            show(f"{name}: {replace(report, notes=())}")
        for name in USERS:
            section(f"Profile of {name}", graph.user(name).profile())
        for name in USERS:
            section(f"{name} asks: {QUESTION}", answer_text(graph.user(name).ask(QUESTION)))
