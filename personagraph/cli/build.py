"""The commands that write to a store."""

from typing import Annotated, Any, Literal

import typer

import personagraph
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
from personagraph.cli.output import show
from personagraph.records import PersonaGraphError

app = typer.Typer()

File = Annotated[str, typer.Argument(help="A table, an export, a folder or a zip.")]
Format = Annotated[
    str | None, typer.Option("--format", help="A kind of file or export, if it is not recognised.")
]
Columns = Annotated[
    list[str] | None, typer.Option("--column", help="FIELD=COLUMN, such as user=customer. Repeatable.")
]
Encoding = Annotated[str | None, typer.Option(help="If it is not UTF-8, UTF-16 or Windows-1252.")]
Cluster = Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")]
OnError = Annotated[
    Literal["raise", "skip"],
    typer.Option("--on-error", help="Refuse the file for a bad row, or skip the row."),
]


@app.command()
def ingest(
    file: File,
    store: Store = DEFAULT_STORE,
    user: Annotated[str | None, typer.Option(help="The owner of rows that name none.")] = None,
    format: Format = None,
    columns: Columns = None,
    speaker: Annotated[str | None, typer.Option(help="Who the user is in a chat, or which profile.")] = None,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="If no date tells.")] = None,
    encoding: Encoding = None,
    redact: Annotated[
        bool, typer.Option("--redact", help="Replace contact details, cards and keys.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what is understood; write nothing.")
    ] = False,
    cluster: Cluster = None,
    on_error: OnError = "raise",
    embedder: Embedder = None,
    nlp: Nlp = None,
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Import a log of events."""
    options: dict[str, Any] = {"user": user, "format": format, "columns": _mapping(columns)}
    options |= {"speaker": speaker, "date_order": date_order, "encoding": encoding}
    if dry_run:
        preview = personagraph.preview(file, **options)
        show(preview, as_json)
        raise typer.Exit(int(bool(preview.problems) and on_error == "raise"))
    models: dict[str, Any] = {"embedder": embedder, "nlp": nlp, "extractors": extractors}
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
    extractors: Extractors = None,
    as_json: Json = False,
) -> None:
    """Import shared documents: a table, or a folder of text and Markdown files."""
    with personagraph.PersonaGraph(store, embedder=embedder, nlp=nlp, extractors=extractors) as graph:
        show(
            graph.add_documents(
                file, format=format, columns=_mapping(columns), encoding=encoding, on_error=on_error
            ),
            as_json,
        )


@app.command()
def rebuild(
    store: Store = DEFAULT_STORE,
    embedder: Embedder = None,
    nlp: Nlp = None,
    extractors: Extractors = None,
    cluster: Cluster = None,
) -> None:
    """Derive everything again from the events, with the models named here."""
    with open_existing(
        store, embedder=embedder, nlp=nlp, extractors=extractors, rebuild=True, cluster=cluster
    ) as graph:
        print(f"Rebuilt {len(graph.users()):,} users.")


@app.command()
def correct(
    target: Annotated[str, typer.Argument(help="What the preference is about.")],
    polarity: Annotated[Literal["like", "dislike", "none"], typer.Argument(help="none removes it.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    nlp: Nlp = None,
) -> None:
    """Set or remove a preference, whatever was inferred."""
    with open_user(store, user, embedder=embedder, nlp=nlp) as person:
        event = person.correct(target, None if polarity == "none" else polarity)
    print(f"Recorded as event {event.id}.")


def _mapping(columns: list[str] | None) -> dict[str, str]:
    pairs = [column.partition("=") for column in columns or []]
    if bad := [field for field, _, column in pairs if not column]:
        raise PersonaGraphError(f"--column takes FIELD=COLUMN, such as user=customer, not {bad[0]!r}.")
    return {field: column for field, _, column in pairs}
