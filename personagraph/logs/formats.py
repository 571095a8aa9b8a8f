"""An export's format, as a mapping from its records to events."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from personagraph.logs.columns import NAMES, column_key
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError


class Record(dict[str, Any]):
    """A column's name matches in any case, and an absent one is empty text. `file` is the file's path."""

    def __init__(self, cells: Mapping[str, Any], file: str) -> None:
        super().__init__(cells)
        self.file = file

    def __missing__(self, name: str) -> Any:
        wanted = name.casefold()
        return next((value for column, value in self.items() if str(column).casefold() == wanted), "")


Source: TypeAlias = str | Callable[[Record], Any]


@dataclass(frozen=True, kw_only=True)
class LogFormat:
    """Columns that it does not map are not kept."""

    name: str

    columns: Sequence[str]
    """A file whose first record has all of these is in this format. "A|B" stands for either."""

    fields: Mapping[str, Source]
    """For each field of an event, its column or a function of the record."""

    constants: Mapping[str, Any] = field(default_factory=dict)
    """Fields that are the same in every event."""

    leave_out: Callable[[Record], str | None] | None = None
    """Gives the reason if a record is no event. The report counts it as skipped."""

    split: Callable[[Record], Iterable[Mapping[str, Any]]] | None = None
    """Gives the records within one, such as a conversation's messages."""

    def __post_init__(self) -> None:
        if unknown := {*self.fields, *self.constants} - NAMES["event"].keys():
            raise PersonaGraphError(f"The format {self.name!r}: {min(unknown)!r} is not a field of an event.")
        if isinstance(self.columns, str) or not self.columns:
            raise PersonaGraphError(f"The format {self.name!r}: columns is a list of the names that mark it.")


def column_keys(format: LogFormat) -> set[str]:
    return {column_key(name) for names in format.columns for name in names.split("|")}


def fits(format: LogFormat, columns: Iterable[str]) -> bool:
    keys = set(map(column_key, columns))
    return all(not keys.isdisjoint(map(column_key, names.split("|"))) for names in format.columns)


def mapped(format: LogFormat, rows: Iterable[Row], file: str) -> Iterator[Row]:
    for row in rows:
        try:
            yield from [row] if row.fault or row.omitted else list(_events(format, row, file))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            yield Row(row.where, {}, f"not a record of the format {format.name!r} ({error!r}).")


def _events(format: LogFormat, row: Row, file: str) -> Iterator[Row]:
    whole = Record(row.cells, file)
    parts = [Record(part, file) for part in format.split(whole)] if format.split else [whole]
    if not parts:
        yield Row(row.where, {}, omitted="a record with nothing in it")
    for number, record in enumerate(parts, start=1):
        where = f"{row.where}, part {number}" if len(parts) > 1 else row.where
        if reason := format.leave_out and format.leave_out(record):
            yield Row(where, {}, omitted=reason)
        else:
            own = {name: record[s] if isinstance(s, str) else s(record) for name, s in format.fields.items()}
            cells = {**format.constants, **own}
            yield Row(where, cells if cells.get("value") not in (None, "") else {**cells, "scale": None})
