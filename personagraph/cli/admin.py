"""The commands that erase, export, copy and check stored data."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

import personagraph
from personagraph.cli.options import (
    DEFAULT_STORE,
    Embedder,
    Extractors,
    Json,
    Nlp,
    Reader,
    Store,
    UserId,
    open_existing,
    open_user,
)
from personagraph.cli.output import show, show_table
from personagraph.records import InputError
from personagraph.text.formatting import pluralize

app = Typer()


@app.command()
def forget(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    event: Annotated[list[str] | None, Option(help="Erase the event with this id. Repeatable.")] = None,
    about: Annotated[str | None, Option(help="Erase events about this name or phrase.")] = None,
    before: Annotated[str | None, Option(help="Erase events older than this time.")] = None,
    session: Annotated[str | None, Option(help="Erase the events of this session.")] = None,
    everything: Annotated[bool, Option("--all", help="Erase the user entirely.")] = False,
    all_users: Annotated[bool, Option("--all-users", help="Apply --before to every user.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would be erased.")] = False,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Erase events, and all that was derived from them."""
    models = {"embedder": embedder, "nlp": nlp, "reader": reader, "extractors": extractors}
    verb = "Would forget" if dry_run else "Forgot"
    if everything and (user is None or event or about or before or session):
        raise InputError("--all needs --user, and takes no --event, --about, --before or --session.")
    if all_users:
        if not before or user or event or about or session:
            raise InputError(
                "--all-users needs --before, and takes no --user, --event, --about or --session."
            )
        with open_existing(store, **models) as graph:
            count = graph.forget(before=before, dry_run=dry_run)
        show({"events": count} if as_json else f"{verb} {pluralize(count, 'event')}.", as_json)
    elif everything and user is not None:
        with open_existing(store, **models) as graph:
            count = len(graph.user(user).events()) if dry_run else graph.forget_user(user)
        show({"events": count} if as_json else f"{verb} {user}, with {pluralize(count, 'event')}.", as_json)
    else:
        with open_user(store, user, **models) as person:
            events = person.forget(event=event, about=about, before=before, session=session, dry_run=dry_run)
        if as_json or (dry_run and events):
            show_table(events, ["id", "time", "title", "item", "text"], as_json)
        if not as_json:
            show(f"{verb} {pluralize(len(events), 'event')}.")


@app.command()
def export(
    file: Annotated[str, Argument(help="A .json, .graphml or .csv file.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
) -> None:
    """Export all of a user's data as JSON, their graph as GraphML, or their events as CSV."""
    with open_user(store, user, embedder=embedder) as person:
        person.export(file)
    show(f"Wrote {file}.")


@app.command()
def copy(
    source: Annotated[str, Argument(help="A store's file, or a neo4j:// address.")],
    target: Annotated[str, Argument(help="A new or empty store.")],
) -> None:
    """Copy a store, SQLite or Neo4j, to another without extracting again."""
    personagraph.copy_store(source, target)
    print(f"Copied {source} to {target}.")


@app.command()
def backup(file: Annotated[str, Argument(help="A new file.")], store: Store = DEFAULT_STORE) -> None:
    """Back up a store to a file, even while it is in use."""
    personagraph.backup_store(store, file)
    show(f"Wrote {file}.")


@app.command()
def check(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Check a store for damage, and list any problems."""
    problems = personagraph.check_store(store)
    show(problems if as_json else "\n".join(problems) or "The store is sound.", as_json)
    raise Exit(int(bool(problems)))


@app.command()
def cypher(name: Annotated[str | None, Argument(help="The query's name. Omit to list all.")] = None) -> None:
    """Print a ready-made query for Neo4j Browser."""
    from personagraph.stores.neo4j.queries import named_queries

    queries = named_queries()
    if name is None:
        for key, text in queries.items():
            print(f"{key:10}{text.splitlines()[0].removeprefix('// ')}")
    elif name in queries:
        print(queries[name], end="")
    else:
        raise InputError(f"There is no query {name!r}. Use one of {', '.join(queries)}.")
