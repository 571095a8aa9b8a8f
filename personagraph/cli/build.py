"""The commands that add to a store or change it."""

from typing import Annotated, Any, Literal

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
from personagraph.cli.output import show
from personagraph.records import InputError

app = Typer()

File = Annotated[str, Argument(help="A table, an export, a folder or a zip file.")]
Format = Annotated[str | None, Option("--format", help="The file's format, if it is not detected.")]
Columns = Annotated[
    list[str] | None, Option("--column", help="FIELD=COLUMN, such as user=customer. Repeatable.")
]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read ambiguous dates.")]
Encoding = Annotated[str | None, Option(help="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")]
Cluster = Annotated[str | None, Option(help="The address of a Dask scheduler.")]
OnError = Annotated[Literal["raise", "skip"], Option(help="On a bad row, reject the file or skip the row.")]


@app.command()
def ingest(
    file: File,
    store: Store = DEFAULT_STORE,
    user: Annotated[str | None, Option(help="The user's id, for rows that have none.")] = None,
    format: Format = None,
    columns: Columns = None,
    kinds: Annotated[
        list[str] | None, Option("--kind", help="WORD=KIND, such as rsvp=click. Repeatable.")
    ] = None,
    speaker: Annotated[str | None, Option(help="The user's name in a chat, or their profile's name.")] = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    redact: Annotated[bool, Option("--redact", help="Mask contact details, card numbers and keys.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Preview the import and write nothing.")] = False,
    cluster: Cluster = None,
    on_error: OnError = "raise",
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Import a log of events."""
    options: dict[str, Any] = {"user": user, "format": format, "columns": _parse_columns(columns)}
    options |= {"kinds": _parse_pairs(kinds, "--kind takes WORD=KIND, such as rsvp=click")}
    options |= {"speaker": speaker, "date_order": date_order, "encoding": encoding}
    if dry_run:
        preview = personagraph.preview(file, **options)
        show(preview, as_json)
        raise Exit(int(bool(preview.problems) and on_error == "raise"))
    models: dict[str, Any] = {"embedder": embedder, "nlp": nlp, "reader": reader, "extractors": extractors}
    with personagraph.PersonaGraph(store, settings=personagraph.Settings(redact=redact), **models) as graph:
        show(graph.ingest(file, on_error=on_error, cluster=cluster, **options), as_json)


@app.command()
def add_documents(
    file: File,
    store: Store = DEFAULT_STORE,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = None,
    on_error: OnError = "raise",
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Import shared documents: a table, or a folder of text and Markdown files."""
    options: dict[str, Any] = {"format": format, "columns": _parse_columns(columns), "encoding": encoding}
    with personagraph.PersonaGraph(
        store, embedder=embedder, nlp=nlp, reader=reader, extractors=extractors
    ) as graph:
        show(graph.add_documents(file, on_error=on_error, **options), as_json)


@app.command()
def remove_documents(
    ids: Annotated[list[str], Argument(help="The documents' ids.")],
    store: Store = DEFAULT_STORE,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Remove shared documents."""
    with open_existing(store, embedder=embedder) as graph:
        show(graph.remove_documents(ids), as_json)


@app.command()
def rebuild(
    store: Store = DEFAULT_STORE,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
    extractors: Extractors = None,
    cluster: Cluster = None,
) -> None:
    """Rebuild every graph from its events, with the given models."""
    models = {"embedder": embedder, "nlp": nlp, "reader": reader, "extractors": extractors}
    with open_existing(store, rebuild=True, cluster=cluster, **models) as graph:
        print(f"Rebuilt {len(graph.users()):,} users.")


@app.command()
def correct(
    target: Annotated[str, Argument(help="What the preference is about.")],
    polarity: Annotated[Literal["like", "dislike", "none"], Argument(help="'none' removes the preference.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
) -> None:
    """Set or remove a preference, overriding what was inferred."""
    with open_user(store, user, embedder=embedder, nlp=nlp, reader=reader) as person:
        event = person.correct(target, None if polarity == "none" else polarity)
    print(f"Recorded as event {event.id}.")


@app.command()
def retract(
    id: Annotated[str, Argument(help="The id that facts or preferences shows.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
) -> None:
    """End one fact or preference, and keep the messages."""
    with open_user(store, user, embedder=embedder, nlp=nlp, reader=reader) as person:
        print(f"Recorded as event {person.retract(id).id}.")


@app.command()
def set_fact(
    relation: Annotated[str, Argument(help="A relation, such as works_at or has_sister.")],
    value: Annotated[str, Argument(help="The fact's value.")],
    subject: Annotated[str, Option(help="Whom it is about: user, a name, or a role.")] = "user",
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    nlp: Nlp = None,
    reader: Reader = None,
) -> None:
    """State or replace a fact."""
    with open_user(store, user, embedder=embedder, nlp=nlp, reader=reader) as person:
        print(f"Recorded as event {person.set_fact(relation, value, subject).id}.")


def _parse_columns(columns: list[str] | None) -> dict[str, str]:
    return _parse_pairs(columns, "--column takes FIELD=COLUMN, such as user=customer")


def _parse_pairs(values: list[str] | None, usage: str) -> dict[str, str]:
    pairs = [value.partition("=") for value in values or []]
    if bad := [left for left, _, right in pairs if not right]:
        raise InputError(f"{usage}, not {bad[0]!r}.")
    return {left: right for left, _, right in pairs}
