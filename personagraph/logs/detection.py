"""Which files hold records, and in what format."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from personagraph.logs.columns import Columns
from personagraph.logs.exports import whatsapp
from personagraph.logs.files import LogFile
from personagraph.logs.formats import LogFormat, column_keys, fits
from personagraph.logs.options import Options
from personagraph.logs.rows import Row
from personagraph.logs.tables import READERS, container_of
from personagraph.records import PersonaGraphError

PEEKED_ROWS = 30


class Table(NamedTuple):
    """`columns` are those of its first record."""

    file: LogFile
    container: str
    columns: Sequence[str] = ()
    export: LogFormat | None = None

    @property
    def is_export(self) -> bool:
        return bool(self.export) or self.container == whatsapp.NAME


def find_tables(files: Sequence[LogFile], options: Options, *, is_alone: bool) -> list[Table]:
    """An export comes with many files that are no log, and a data set with its catalogue."""
    tables, faults = list[Table](), []
    for file in files:
        try:
            tables += filter(None, [_peek(file, options, is_alone)])
        except PersonaGraphError as error:
            faults.append(error)
    has_export = any(table.is_export for table in tables)
    if faults and not has_export:
        raise faults[0]
    return [
        t for t in tables if is_alone or t.is_export or _holds_records(t, options, beside_export=has_export)
    ]


def export_for(columns: Collection[str], options: Options) -> LogFormat | None:
    """A table is plain if the caller maps its columns, or if it has our own."""
    is_ours = "user" in columns and ("text" in columns or "item" in columns)
    if options.export or options.columns or is_ours:
        return options.export
    return next((export for export in options.exports.values() if fits(export, columns)), None)


def raw_rows(file: LogFile, container: str, options: Options) -> Iterator[Row]:
    exports = [options.export] if options.export else options.exports.values()
    return READERS[container](file, options.renamer.known.union(*map(column_keys, exports)))


def _peek(file: LogFile, options: Options, is_alone: bool) -> Table | None:
    container = (is_alone and options.container) or container_of(file, is_alone=is_alone)
    if not container or container == whatsapp.NAME:
        return Table(file, container) if container else None
    rows = islice(raw_rows(file, container, options), PEEKED_ROWS)
    columns = next((list(row.cells) for row in rows if row.cells), [])
    export = export_for(columns, options)
    return (
        None
        if export and not is_alone and not fits(export, columns)
        else Table(file, container, columns, export)
    )


def _holds_records(table: Table, options: Options, *, beside_export: bool) -> bool:
    fields = options.renamer.layout(table.columns).keys()
    if options.shape == "document":
        is_log = "user" in Columns("event", {}).layout(table.columns)
        return "id" in fields and not is_log and bool(fields & {"title", "text", "tags"})
    if beside_export:
        return {"user", "time"} <= fields and bool(fields & {"text", "item"})
    return not table.columns or bool(fields & {"user", "time"} or (options.user and "text" in fields))
