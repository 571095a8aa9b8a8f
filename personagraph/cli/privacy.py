"""The commands that hand over or erase what is held on a user."""

from typing import Annotated

import typer

from personagraph.cli.options import (
    DEFAULT_STORE,
    Embedder,
    Extractors,
    Json,
    Nlp,
    Store,
    UserId,
    open_existing,
    open_user,
)
from personagraph.cli.output import show, show_table
from personagraph.records import PersonaGraphError
from personagraph.text.prose import counted

app = typer.Typer()


@app.command()
def forget(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    event: Annotated[list[str] | None, typer.Option(help="An event's id. Repeatable.")] = None,
    about: Annotated[str | None, typer.Option(help="A name or a few words.")] = None,
    before: Annotated[str | None, typer.Option(help="A time. What is older goes.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole user.")] = False,
    all_users: Annotated[bool, typer.Option("--all-users", help="Apply --before to every user.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    embedder: Embedder = None,
    nlp: Nlp = None,
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Erase events, and all that was derived from them."""
    models = {"embedder": embedder, "nlp": nlp, "extractors": extractors}
    verb = "Would forget" if dry_run else "Forgot"
    if everything and (user is None or event or about or before):
        raise PersonaGraphError("--all needs --user, and takes no --event, --about or --before.")
    if all_users:
        if not before or user or event or about:
            raise PersonaGraphError("--all-users goes with --before alone.")
        with open_existing(store, **models) as graph:
            count = graph.forget(before=before, dry_run=dry_run)
        return show({"events": count} if as_json else f"{verb} {counted(count, 'event')}.", as_json)
    if everything and user is not None:
        with open_existing(store, **models) as graph:
            count = len(graph.user(user).events()) if dry_run else graph.forget_user(user)
        return show(
            {"events": count} if as_json else f"{verb} {user}, with {counted(count, 'event')}.", as_json
        )
    with open_user(store, user, **models) as person:
        gone = person.forget(event=event, about=about, before=before, dry_run=dry_run)
    if as_json or (dry_run and gone):
        show_table(gone, ["id", "time", "title", "item", "text"], as_json)
    return None if as_json else print(f"{verb} {counted(len(gone), 'event')}.")


@app.command()
def export(
    file: Annotated[str, typer.Argument(help="A .json, .graphml or .csv file.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
) -> None:
    """Write all that is held on a user as JSON, their graph as GraphML, or their events as CSV."""
    with open_user(store, user, embedder=embedder) as person:
        person.export(file)
    show(f"Wrote {file}.", False)
