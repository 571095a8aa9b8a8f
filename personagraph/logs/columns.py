"""Which column of a plain table holds which field, and what kind of event a row is."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any, Literal, get_args

from personagraph.logs.cells import is_empty
from personagraph.logs.rows import IN_SEQUENCE, OTHERS, Row
from personagraph.records import Kind, PersonaGraphError

Shape = Literal["event", "document"]

MOST_LAYOUTS = 1000

_SCALARS = (str, int, float)
_PUNCTUATION = re.compile(r"[\W_]+")


def column_key(name: object) -> str:
    text = str(name)
    return (text if text.isalnum() else _PUNCTUATION.sub("", text)).lower() or text


_TABLES = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
NAMES = {s: {field: names.lower().split() for field, names in _TABLES[s].items()} for s in get_args(Shape)}
_KINDS, _ROLES = (
    {word: name for name, words in _TABLES[table].items() for word in (name, *words.split())}
    for table in ("kinds", "roles")
)
_KINDS |= {kind: kind for kind in get_args(Kind)}


class Columns:
    """Renames a table's columns to their fields. `given` maps fields to columns of unusual names."""

    def __init__(self, shape: Shape, given: Mapping[str, str]) -> None:
        if unknown := given.keys() - NAMES[shape].keys():
            fields = ", ".join(sorted(NAMES[shape]))
            raise PersonaGraphError(f"columns: {min(unknown)!r} is not a field. Use {fields}.")
        self.used: dict[str, str] = {}
        self._shape = shape
        self._given = given
        taken = set(map(column_key, given.values()))
        self._names = {
            field: [column_key(given[field])] if field in given else [n for n in names if n not in taken]
            for field, names in NAMES[shape].items()
        }
        self._layouts: dict[tuple[str, ...], dict[str, list[str]]] = {}

    @property
    def known(self) -> set[str]:
        return {name for names in self._names.values() for name in names}

    def layout(self, columns: Iterable[str]) -> dict[str, list[str]]:
        """For each field, the columns that could hold it, the likeliest first."""
        if (key := tuple(columns)) not in self._layouts:
            if len(self._layouts) > MOST_LAYOUTS:
                self._layouts.clear()
            found = {column_key(column): column for column in reversed(key)}
            own = ((f, [found[name] for name in names if name in found]) for f, names in self._names.items())
            self._layouts[key] = {field: columns for field, columns in own if columns}
        return self._layouts[key]

    def renamed(self, rows: Iterable[Row], source: str) -> Iterator[Row]:
        self.used, seen = {}, set[str]()
        for row in rows:
            if self._given and row.cells:
                seen.update(self.layout(row.cells))
            yield Row(row.where, self._rename(row.cells)) if row.cells else row
        if seen and (absent := [column for field, column in self._given.items() if field not in seen]):
            raise PersonaGraphError(f"{source}: has no column {absent[0]!r}. Check columns= (--column).")

    def _rename(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        others, fields, sources = dict(cells), {}, {}
        for field, columns in self.layout(cells).items():
            column = columns[0]
            if field == "text":  # a log of messages and searches may fill one column or the other
                column = next((column for column in columns if not is_empty(cells[column])), column)
            is_plain = column == field or (field != "kind" and type(cells[column]) in _SCALARS)
            if column in others and (is_plain or self._suits(field, column, cells)):
                fields[field], sources[field] = others.pop(column), column
        if not sources.keys() <= self.used.keys():
            self.used |= {field: str(column) for field, column in sources.items() if field not in self.used}
        if others.pop(IN_SEQUENCE, None):
            fields[IN_SEQUENCE] = True
        if self._shape == "event":
            _infer(fields, sources)
        others = others and {str(name): value for name, value in others.items() if not is_empty(value)}
        return {**fields, OTHERS: others} if others else fields

    def _suits(self, field: str, column: str, cells: Mapping[str, Any]) -> bool:
        """A column with a merely usual name may hold something else: a "type" may be "film"."""
        key, value = column_key(column), cells[column]
        if key == field or field in self._given or is_empty(value):
            return True
        if field == "kind" and column_key(value) not in _KINDS:
            return key != "type" and "item" in self.layout(cells)
        return not isinstance(value, Mapping) and (field == "tags" or not isinstance(value, list))


def _infer(fields: dict[str, Any], sources: Mapping[str, str]) -> None:
    """`sources` has each field's column."""

    def has(field: str) -> bool:
        return field in fields and not is_empty(fields[field])

    if has("role"):
        fields["role"] = _ROLES.get(column_key(fields["role"]), fields["role"])
    elif has("speaker") and column_key(fields["speaker"]) in _ROLES:
        fields["role"] = _ROLES[column_key(fields["speaker"])]
    if has("kind"):
        fields["kind"] = _KINDS.get(column_key(fields["kind"]), fields["kind"])
    elif has("value"):
        return
    elif has("text") and re.search("query|search", column_key(sources["text"])):
        fields["kind"] = "search"
    elif has("item") and not has("text") and column_key(sources["item"]) != "item":
        fields["kind"] = "view"
