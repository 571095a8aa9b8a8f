"""`LogFormat`, which maps the records of a service's export to events."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from personagraph.logs.columns import COLUMN_NAMES, column_key
from personagraph.logs.rows import Row
from personagraph.records import InputError


class Record(dict[str, Any]):
    """One record of an export, with its file's path.

    Keys match whatever their case, spaces and punctuation, and a missing one gives "".
    """

    def __init__(self, cells: Mapping[str, Any], file: str, key: Callable[[str], str] = column_key) -> None:
        super().__init__(cells)
        self.file = file
        self.was_respelled = False
        self._key = key

    def __missing__(self, name: str) -> Any:
        wanted = self._key(name)
        for column, value in self.items():
            if self._key(str(column)) == wanted:
                self.was_respelled |= str(column).casefold() != name.casefold()
                return value
        return ""


Source: TypeAlias = str | Callable[[Record], Any]


@dataclass(frozen=True, kw_only=True)
class LogFormat:
    """How to recognise an export and turn its records into events. Columns that it does not map are dropped.

    Attributes:
        name: The name for `format=` and for reports.
        columns: A file is in this format if its first record has all of these. "A|B" accepts either.
        fields: For each field of an event, a column's name or a function of the record.
        constants: Fields that are the same in every event.
        leave_out: Returns the reason if a record is not an event, else None. The report counts it as skipped.
        split: Returns the records within one record, such as a conversation's messages.

    Raises:
        InputError: `fields` or `constants` names an unknown field, or `columns` is not a list of names.

    Example:
        gym = LogFormat(name="gym", columns=["Class"], fields={"title": "Class"}, constants={"kind": "view"})
        graph.ingest([{"Class": "Yoga"}], user="ana", format=gym)
    """

    name: str
    columns: Sequence[str]
    fields: Mapping[str, Source]
    constants: Mapping[str, Any] = field(default_factory=dict)
    leave_out: Callable[[Record], str | None] | None = None
    split: Callable[[Record], Iterable[Mapping[str, Any]]] | None = None

    def __post_init__(self) -> None:
        if unknown := {*self.fields, *self.constants} - COLUMN_NAMES["event"].keys():
            raise InputError(f"The format {self.name!r}: {min(unknown)!r} is not a field of an event.")
        if isinstance(self.columns, str) or not self.columns:
            raise InputError(f"The format {self.name!r}: columns is a list of the names that mark it.")


def column_keys(format: LogFormat) -> set[str]:
    return {column_key(name) for names in format.columns for name in names.split("|")}


def matches_format(format: LogFormat, columns: Iterable[str]) -> bool:
    keys = set(map(column_key, columns))
    return all(not keys.isdisjoint(map(column_key, names.split("|"))) for names in format.columns)


def apply_format(format: LogFormat, rows: Iterable[Row], file: str) -> Iterator[Row]:
    """Map an export's rows to rows of event fields. A record that the format fails on becomes a bad row."""
    for row in rows:
        try:
            yield from [row] if row.fault or row.omitted else list(_event_rows(format, row, file))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            yield Row(row.where, {}, f"not a record of the format {format.name!r} ({error!r}).")


def _event_rows(format: LogFormat, row: Row, file: str) -> Iterator[Row]:
    whole = Record(row.cells, file)
    parts = [Record(part, file) for part in format.split(whole)] if format.split else [whole]
    if not parts:
        yield Row(row.where, {}, omitted="a record with nothing in it")
    for number, record in enumerate(parts, start=1):
        where = f"{row.where}, part {number}" if len(parts) > 1 else row.where
        if reason := format.leave_out and format.leave_out(record):
            yield Row(where, {}, omitted=reason)
        else:
            cells = _cells(format, record)
            former = _cells(format, Record(record, file, str.casefold)) if record.was_respelled else None
            yield Row(where, cells, former=former and {k: v for k, v in former.items() if v != cells[k]})


def _cells(format: LogFormat, record: Record) -> dict[str, Any]:
    own = {name: record[s] if isinstance(s, str) else s(record) for name, s in format.fields.items()}
    cells = {"scale": None, **format.constants, **own}
    return cells if cells.get("value") not in (None, "") else {**cells, "scale": None}
