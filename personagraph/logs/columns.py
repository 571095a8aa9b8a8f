"""Mapping a plain table's columns to fields, and inferring each row's kind and role."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import time
from importlib.resources import files
from typing import Any, Literal, NamedTuple, get_args

from personagraph.logs.cells import is_empty, is_rounded, message_text
from personagraph.logs.rows import EXTRA_COLUMNS, IN_SEQUENCE, UTC_OFFSET, Row
from personagraph.records import InputError, Kind

RecordType = Literal["event", "document"]

MAX_CACHED_HEADERS = 1000

_TABLES = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
COLUMN_NAMES = {
    record_type: {field: names.lower().split() for field, names in _TABLES[record_type].items()}
    for record_type in get_args(RecordType)
}
_NULLS = ("NULL", "null", "\\N")
_ID_FIELDS = ("user", "id", "item", "session")
_TIME_OF_DAY = re.compile(
    r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\.\d+)? ?(?:[ap]\.? ?m\.?)? ?(?:z|utc|[+-][\d:]+)?", re.IGNORECASE
)
_SCALARS = (str, int, float)
_PUNCTUATION = re.compile(r"[\W_]+")


def column_key(name: object) -> str:
    """Return the name without case, spaces or punctuation, for comparison."""
    text = str(name)
    return (text if text.isalnum() else _PUNCTUATION.sub("", text)).lower() or text


class _Vocabulary(NamedTuple):
    """The words for kinds and roles, and the markers of a missing value."""

    kinds: Mapping[str, str]
    roles: Mapping[str, str]
    nulls: Collection[str] = ()


def _by_word(*tables: str) -> dict[str, str]:
    entries = (entry for table in tables for entry in _TABLES[table].items())
    return {word: name for name, words in entries for word in (name, *words.split())}


_FORMAT_1 = _Vocabulary(_by_word("kinds"), _by_word("roles"))


class ColumnMapper:
    """Renames a table's columns to fields. `given` and `kinds` are `ingest`'s `columns=` and `kinds=`."""

    def __init__(
        self, record_type: RecordType, given: Mapping[str, str], kinds: Mapping[str, str] | None = None
    ) -> None:
        known = _by_word("kinds", "more_kinds")
        if wrong := [kind for kind in (kinds or {}).values() if kind not in get_args(Kind)]:
            raise InputError(f"kinds: {wrong[0]!r} is not a kind. Use {', '.join(get_args(Kind))}.")
        known |= {column_key(word): kind for word, kind in (kinds or {}).items()}
        self._words = _Vocabulary(known, _by_word("roles", "more_roles"), _NULLS)
        usual = COLUMN_NAMES[record_type]
        if unknown := given.keys() - usual.keys():
            raise InputError(f"columns: {min(unknown)!r} is not a field. Use {', '.join(sorted(usual))}.")
        self.used: dict[str, str] = {}  # each field's column in the latest table, for the report
        self._record_type = record_type
        self._given = given
        taken = set(map(column_key, given.values()))
        self._names = {
            field: [column_key(given[field])] if field in given else [n for n in names if n not in taken]
            for field, names in usual.items()
        }
        self._cache: dict[tuple[str, ...], dict[str, list[str]]] = {}

    @property
    def known_keys(self) -> set[str]:
        return {name for names in self._names.values() for name in names}

    def candidates(self, columns: Iterable[str]) -> dict[str, list[str]]:
        """Return, for each field, the columns that could hold it, the likeliest first."""
        if (header := tuple(columns)) not in self._cache:
            if len(self._cache) > MAX_CACHED_HEADERS:
                self._cache.clear()
            by_key = {column_key(column): column for column in reversed(header)}
            found = {field: [by_key[n] for n in names if n in by_key] for field, names in self._names.items()}
            self._cache[header] = {field: columns for field, columns in found.items() if columns}
        return self._cache[header]

    def map_rows(self, rows: Iterable[Row], source: str) -> Iterator[Row]:
        self.used, seen = {}, set[str]()
        for row in rows:
            if self._given and row.cells:
                seen.update(self.candidates(row.cells))
            yield self._map_row(row) if row.cells else row
        if seen and (absent := [column for field, column in self._given.items() if field not in seen]):
            raise InputError(f"{source}: has no column {absent[0]!r}. Check columns= (--column).")

    def _map_row(self, row: Row) -> Row:
        fields, is_as_before = self._map_cells(row.cells, self._words)
        for field in _ID_FIELDS:
            if is_rounded(value := fields.get(field)):
                cause = f"{value!r} was rounded by a spreadsheet, so different ids would merge"
                return Row(row.where, fields, f"field {field!r}: {cause}. Export that column as text.")
        if fields.get("text") == "" and isinstance(row.cells.get(self.used["text"]), list):
            return Row(row.where, fields, omitted="a message with no text")
        if is_as_before:
            return Row(row.where, fields)
        former = dict.fromkeys(fields) | self._map_cells(row.cells, _FORMAT_1)[0]
        return Row(row.where, fields, former={k: v for k, v in former.items() if v is not fields.get(k)})

    def _map_cells(self, cells: Mapping[str, Any], words: _Vocabulary) -> tuple[dict[str, Any], bool]:
        """The fields, and whether it is certain that store format 1 read the same."""
        extra, fields, sources = dict(cells), {}, {}
        for field, columns in self.candidates(cells).items():
            column = columns[0]
            if field == "text":  # a log of messages and searches may fill one column or the other
                column = next((column for column in columns if not is_empty(cells[column])), column)
            is_plain = column == field or (field != "kind" and type(cells[column]) in _SCALARS)
            if column in extra and (is_plain or self._holds_field(field, column, cells, words)):
                fields[field], sources[field] = extra.pop(column), column
                if field == "time" and len(columns) > 1 and _is_time_of_day(fields[field]):
                    fields[field] = _with_date(fields[field], columns, extra)
        if not sources.keys() <= self.used.keys():
            self.used |= {field: str(column) for field, column in sources.items() if field not in self.used}
        if extra.pop(IN_SEQUENCE, None):
            fields[IN_SEQUENCE] = True
        if UTC_OFFSET in extra:
            fields["utc_offset"] = extra.pop(UTC_OFFSET)
        is_as_before = _drop_nulls(fields, words.nulls) and not isinstance(fields.get("text"), list)
        if _is_parts(fields.get("text")):
            fields["text"] = message_text(fields["text"])
        if self._record_type == "event":
            is_as_before &= _infer_role_and_kind(fields, sources, words)
        extra = extra and {str(name): value for name, value in extra.items() if not is_empty(value)}
        return {**fields, EXTRA_COLUMNS: extra} if extra else fields, is_as_before

    def _holds_field(self, field: str, column: str, cells: Mapping[str, Any], words: _Vocabulary) -> bool:
        """Return whether the cell's value suits the field: a "type" of "film" is not an event's kind."""
        key, value = column_key(column), cells[column]
        if key == field or field in self._given or is_empty(value):
            return True
        if field == "kind" and column_key(value) not in words.kinds:
            return key != "type" and "item" in self.candidates(cells)
        if field == "text" and _is_parts(value):
            return words is not _FORMAT_1
        return not isinstance(value, Mapping) and (field == "tags" or not isinstance(value, list))


def _is_parts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(part, str | dict) for part in value)


def _is_time_of_day(value: object) -> bool:
    return isinstance(value, time) or (isinstance(value, str) and bool(_TIME_OF_DAY.fullmatch(value.strip())))


def _with_date(time_of_day: object, columns: Iterable[str], extra: dict[str, Any]) -> object:
    """Join a time of day to the date in another column, which is taken out of `extra`."""
    column = next((column for column in columns if not is_empty(extra.get(column))), None)
    if column is None:
        return time_of_day
    day = extra.pop(column)
    iso = re.match(r"(\d{4})-?(\d\d)-?(\d\d)(?!\d)", str(day))  # perhaps with a midnight after it
    return f"{'-'.join(iso.groups()) if iso else day} {time_of_day}"


def _drop_nulls(fields: dict[str, Any], nulls: Collection[str]) -> bool:
    """Empty the fields that a database marked as missing. Returns whether there were none."""
    missing = [name for name, value in fields.items() if isinstance(value, str) and value in nulls]
    for name in missing:
        is_the_message = (
            name == "text" and fields[name] != "\\N" and not (fields.get("item") or fields.get("title"))
        )
        fields[name] = fields[name] if is_the_message else None
    return not missing


def _infer_role_and_kind(fields: dict[str, Any], sources: Mapping[str, str], words: _Vocabulary) -> bool:
    """Normalize or fill in the role and the kind, in place. Returns whether format 1 knew their words."""

    def has(field: str) -> bool:
        return field in fields and not is_empty(fields[field])

    role = (
        column_key(fields["role"]) if has("role") else column_key(fields["speaker"]) if has("speaker") else ""
    )
    kind = column_key(fields["kind"]) if has("kind") else ""
    if role in words.roles:
        fields["role"] = words.roles[role]
    if kind:
        fields["kind"] = words.kinds.get(kind, fields["kind"])
        if kind in ("review", "reviewed") and fields["kind"] == "rating" and not has("value"):
            fields["kind"] = "note"
    elif has("text") and not has("value") and re.search("query|search", column_key(sources["text"])):
        fields["kind"] = "search"
    elif has("item") and not (has("value") or has("text")) and column_key(sources["item"]) != "item":
        fields["kind"] = "view"
    return words.roles.get(role) == _FORMAT_1.roles.get(role) and words.kinds.get(
        kind
    ) == _FORMAT_1.kinds.get(kind)
