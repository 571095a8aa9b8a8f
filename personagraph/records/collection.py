"""The list that results come in."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from datetime import datetime
from html import escape
from typing import Any, Self, SupportsIndex, TypeVar, overload

from personagraph.records.errors import missing_extra

T = TypeVar("T")

SHOWN_ROWS = 30
SHOWN_ITEMS = 4
SHOWN_CHARACTERS = 300


class Records(list[T]):
    """A list of one kind of record, which shows as a table in a notebook."""

    def __init__(self, kind: type[T], items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self._kind = kind

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> T | Self:
        if isinstance(index, slice):
            return type(self)(self._kind, super().__getitem__(index))
        return super().__getitem__(index)

    def to_pandas(self) -> Any:
        """A DataFrame with a column for each field."""
        try:
            import pandas
        except ImportError as error:
            raise missing_extra("to_pandas()", "pandas") from error
        return pandas.DataFrame(self._columns())

    def _columns(self) -> dict[str, list[Any]]:
        if not is_dataclass(self._kind):
            return {"id": list(self)}
        return {f.name: [getattr(item, f.name) for item in self] for f in fields(self._kind)}

    def _repr_html_(self) -> str:
        cells = {name: list(map(cell_text, values)) for name, values in self[:SHOWN_ROWS]._columns().items()}
        filled = {name: column for name, column in cells.items() if any(column) or not self}
        rows = [_html_row("th", filled), *(_html_row("td", r) for r in zip(*filled.values(), strict=True))]
        rest = f"<p>and {len(self) - SHOWN_ROWS:,} more</p>" if len(self) > SHOWN_ROWS else ""
        return f"<table>{''.join(rows)}</table>{rest}"


def cell_text(value: object) -> str:
    """A field's value, short enough for a table."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value:%Y-%m-%d}"
        case float():
            return f"{value:.2f}"
        case tuple() if len(value) > SHOWN_ITEMS:
            return f"{cell_text(value[:SHOWN_ITEMS])} and {len(value) - SHOWN_ITEMS:,} more"
        case tuple():
            return ", ".join(map(cell_text, value))
        case dict():
            return ", ".join(f"{key}: {cell_text(item)}" for key, item in value.items())
    text = str(value)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"
