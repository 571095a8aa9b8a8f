"""Validating rows as events or documents. An error names the row's location and the field."""

import reprlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar, get_args

from personagraph.logs import cells
from personagraph.logs.options import Options
from personagraph.logs.rows import EXTRA_COLUMNS, IN_SEQUENCE, BadRowError, Row
from personagraph.logs.sources import LogSource, SourceReader
from personagraph.logs.timestamps import to_time, utc_offset
from personagraph.records import Document, Event, Kind, Polarity, Preview, Records, Role
from personagraph.records.events import RETRACTION, SET_FACT, TRIPLE

T = TypeVar("T")
Fields = Mapping[str, Callable[[object], Any]]

MAX_PROBLEMS = 1000
MAX_OMIT_REASONS = 50
PREVIEW_EVENTS = 5

DOCUMENT_FIELDS: Fields = {
    "id": cells.to_name,
    "title": cells.to_text,
    "text": cells.to_text,
    "tags": cells.to_tags,
    "metadata": cells.to_metadata,
}
EVENT_FIELDS: Fields = {
    **DOCUMENT_FIELDS,
    "user": cells.to_name,
    "time": to_time,
    "kind": cells.one_of(get_args(Kind), " Say which it is with kinds= (--kind)."),
    "role": cells.one_of(get_args(Role)),
    "item": cells.to_name,
    "speaker": cells.to_name,
    "session": cells.to_name,
    "value": cells.to_number,
    "scale": cells.to_scale,
    "label": cells.to_name,
    "utc_offset": cells.to_offset,
}


class Checker:
    """Validates a source's rows, and counts those that are bad or omitted, for the report."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._reader = SourceReader(options)
        self._bad_rows = 0
        self._problems: list[str] = []
        self._omitted = Counter[str]()

    def records(self, source: LogSource, convert: Callable[[Row], T]) -> Iterator[tuple[int, Row, T]]:
        """Yield (file number, row, record) for each valid row."""
        for number, rows in enumerate(self._reader.read(source)):
            for row in rows:
                if row.omitted:
                    self.omit(row.omitted)
                    continue
                try:
                    yield number, row, convert(row)
                except BadRowError as error:
                    if self.options.on_error == "raise":
                        raise
                    self.skip(str(error))

    def events(self, source: LogSource) -> Iterator[tuple[int, Row, Event]]:
        return self.records(source, lambda row: to_event(row, self.options.user))

    def skip(self, problem: str) -> None:
        """Count a bad row."""
        self._bad_rows += 1
        if len(self._problems) < MAX_PROBLEMS:
            self._problems.append(problem)

    def omit(self, reason: str, count: int = 1) -> None:
        """Count rows that are left out on purpose."""
        is_listed = reason in self._omitted or len(self._omitted) < MAX_OMIT_REASONS
        self._omitted[reason if is_listed else "for other reasons"] += count

    @property
    def skipped(self) -> int:
        return self._bad_rows + self._omitted.total()

    @property
    def problems(self) -> tuple[str, ...]:
        unlisted = self._bad_rows - len(self._problems)
        return *self._problems, *([f"… and {unlisted:,} more."] if unlisted else [])

    @property
    def notes(self) -> tuple[str, ...]:
        return *self._reader.notes, *(f"Skipped {n:,}: {reason}." for reason, n in self._omitted.items() if n)


def preview(source: LogSource, options: Options) -> Preview:
    """Return what an import would read, without a store or a model."""
    checker, users, first = Checker(options), Counter[str](), Records(Event)
    for _, _, event in checker.events(source):
        users[user := cells.canonical_user(event.user)] += 1
        if len(first) < PREVIEW_EVENTS:
            first.append(replace(event, user=user))
    return Preview(checker.notes, dict(users), first, checker.skipped, checker.problems)


def to_event(row: Row, user: str | None = None) -> Event:
    """Convert a row to an event, or raise BadRowError. `user` is the default for a row with no user."""
    if rating := cells.split_rating(row.cells.get("value")):
        scale = rating[1] if cells.is_empty(row.cells.get("scale")) else row.cells["scale"]
        row = row._replace(cells={**row.cells, "value": rating[0], "scale": scale})
    found = _convert_cells(row, EVENT_FIELDS)
    if not found.setdefault("user", user):
        fix = 'Fill it in, or pass user= (--user) or columns={"user": ...} (--column user=...).'
        raise _missing(row, "user", fix)
    if found.keys().isdisjoint(("text", "title", "item")):
        raise _missing(row, "text", "An event needs a text, title or item.")
    found.setdefault("utc_offset", utc_offset(row.cells.get("time")))
    found.setdefault("kind", "rating" if "value" in found else "message")
    event = Event(**found)
    if event.kind == "rating" and event.value is None:
        raise _missing(row, "value", "A rating needs a value.")
    if event.kind == "correction":
        _check_correction(row, event)
    if event.scale and event.value is not None and not event.scale[0] <= event.value <= event.scale[1]:
        low, high = event.scale
        raise BadRowError(row, f"{event.value:g} is outside its scale, {low:g} to {high:g}.", "value")
    return event


def _check_correction(row: Row, event: Event) -> None:
    if event.label not in (None, *get_args(Polarity), SET_FACT, RETRACTION):
        raise BadRowError(
            row, f'a correction takes "like", "dislike" or nothing, not {event.label!r}.', "label"
        )
    parts = (event.metadata.get(name) for name in TRIPLE)
    if event.label in (SET_FACT, RETRACTION) and not all(isinstance(p, str) and p.strip() for p in parts):
        raise BadRowError(row, f"a {event.label} needs a subject, a relation and a value here.", "metadata")


def former_event(row: Row, user: str) -> Event | None:
    """The event as store format 1 read the row, if that was another and it did not refuse the row."""
    try:
        return to_event(Row(row.where, {**row.cells, **row.former}), user) if row.former else None
    except BadRowError:
        return None


def to_document(row: Row) -> Document:
    found = _convert_cells(row, DOCUMENT_FIELDS)
    if "id" not in found:
        raise _missing(row, "id", 'Fill it in, or pass columns={"id": ...} (--column id=...).')
    if not any(map(found.get, ("text", "title", "tags"))):
        raise _missing(row, "text", "A document needs a text, title or tags.")
    return Document(**found)


def _convert_cells(row: Row, fields: Fields) -> dict[str, Any]:
    """Convert the row's non-empty cells. Those that are not fields are added to the metadata."""
    if row.fault:
        raise BadRowError(row, row.fault)
    found: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for name, value in row.cells.items():
        if cells.is_empty(value) or name == IN_SEQUENCE:
            continue
        if name in fields:
            found[name] = _convert(row, name, fields[name], value)
        else:
            extra |= value if name == EXTRA_COLUMNS else {name: value}
    if extra:
        found["metadata"] = _convert(row, "metadata", cells.to_metadata, extra) | found.get("metadata", {})
    return found


def _convert(row: Row, name: str, convert: Callable[[object], Any], value: object) -> Any:
    try:
        return convert(value)
    except ValueError as error:
        raise BadRowError(row, f"{reprlib.repr(value)} {error}", name) from None


def _missing(row: Row, field: str, fix: str) -> BadRowError:
    """Return the error for a missing field. If it has no column at all, list the columns that were found."""
    columns = (*row.cells, *row.cells.get(EXTRA_COLUMNS, ()))
    names = [column for column in columns if column not in (EXTRA_COLUMNS, "utc_offset")]
    found = "" if field in names or not names else f" (found {', '.join(names[:12])})"
    return BadRowError(row, f"missing{found}. {fix}", field)
