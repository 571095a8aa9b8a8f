"""The commands about a store as a whole."""

from typing import Annotated

import typer

import personagraph
from personagraph.cli.options import DEFAULT_STORE, Json, Store
from personagraph.cli.output import show
from personagraph.records import PersonaGraphError

app = typer.Typer()


@app.command()
def copy(
    source: Annotated[str, typer.Argument(help="A store's file, or a neo4j:// address.")],
    target: Annotated[str, typer.Argument(help="A new or empty store.")],
) -> None:
    """Copy a store, between SQLite and Neo4j too, without extracting again."""
    personagraph.copy_store(source, target)
    print(f"Copied {source} to {target}.")


@app.command()
def backup(file: Annotated[str, typer.Argument(help="A new file.")], store: Store = DEFAULT_STORE) -> None:
    """Copy a store, even while it is in use."""
    personagraph.backup_store(store, file)
    show(f"Wrote {file}.", False)


@app.command()
def check(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Read all of a store, and list its faults."""
    faults = personagraph.check_store(store)
    show(faults if as_json else "\n".join(faults) or "The store is sound.", as_json)
    raise typer.Exit(int(bool(faults)))


@app.command()
def cypher(name: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None) -> None:
    """Print a ready-made query for Neo4j Browser."""
    from personagraph.stores.neo4j.exploring import named_queries

    queries = named_queries()
    if name is None:
        print(
            "\n".join(f"{key:10}{text.splitlines()[0].removeprefix('// ')}" for key, text in queries.items())
        )
    elif name in queries:
        print(queries[name], end="")
    else:
        raise PersonaGraphError(f"There is no query {name!r}. Use one of {', '.join(queries)}.")
