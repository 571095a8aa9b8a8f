"""The `personagraph` command."""

import gc
import io
import sys

import typer

from personagraph.cli import admin, build, demo, query, tools
from personagraph.cli.output import print_problem, warnings_on_stderr
from personagraph.records import PersonaGraphError

OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    help="Build a knowledge graph of each user's logs, and ask it questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (demo, build, query, tools, admin):
    app.add_typer(commands.app)


def run() -> None:
    """The program's entry point. Imports make many objects and no garbage, so collections start late."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main()
    finally:
        gc.freeze()  # the process ends, and need not search its objects once more


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal's encoding may lack some of a user's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings_on_stderr():
            app(arguments, prog_name="personagraph")
    except PersonaGraphError as error:
        print_problem("Error", error)
        sys.exit(1)
