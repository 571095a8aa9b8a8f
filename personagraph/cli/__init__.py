"""The `personagraph` command."""

import io
import sys
import warnings

import typer

from personagraph.cli import build, crowd, demo, evaluate, explore, privacy, query, stores
from personagraph.records import PersonaGraphError
from personagraph.records.display import printable

app = typer.Typer(
    help="Build a knowledge graph of each user's logs, and ask it questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (demo, build, query, explore, crowd, privacy, stores, evaluate):
    app.add_typer(commands.app)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal's encoding may lack some of a user's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(
            printable(f"Warning: {message}"), file=sys.stderr
        )
        try:
            app(arguments, prog_name="personagraph")
        except PersonaGraphError as error:
            print(printable(f"Error: {error}"), file=sys.stderr)
            sys.exit(1)
