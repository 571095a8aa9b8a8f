"""The list that results come in."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from types import GenericAlias
from typing import Any, Self, SupportsIndex, TypeVar, get_args, overload

from personagraph.records.display import Block, Renderable, columns_of, plain_text, table
from personagraph.records.errors import missing_extra
from personagraph.records.files import write_csv

T = TypeVar("T")

MAX_ROWS_SHOWN = 30
# The fields for which a table has no room. A memory has a quote, and a hit a why.
NOT_SHOWN = {"quote": ("confidence", "topic", "quote"), "why": ("kind", "role", "session", "metadata")}


class Records(Renderable, list[T]):
    """A list of one kind of record, which shows and prints as a table."""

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
        """Return a DataFrame with a column for each field."""
        try:
            import pandas
        except ImportError as error:
            raise missing_extra("to_pandas()", "pandas") from error
        return pandas.DataFrame(self._columns())

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a file that is safe to open in a spreadsheet."""
        write_csv(path, self._columns())

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, schema_of: Any) -> Any:
        """To pydantic, and so in the server's OpenAPI document, it is a plain list."""
        return schema_of(GenericAlias(list, get_args(source)))

    def __str__(self) -> str:
        return plain_text(self._blocks())

    def _columns(self) -> dict[str, list[Any]]:
        if not is_dataclass(self._kind):
            return {"id": list(self)}
        return columns_of(self, (field.name for field in fields(self._kind) if field.name != "utc_offset"))

    def _blocks(self) -> Iterator[Block]:
        hidden = [name for column in self[:0]._columns() for name in NOT_SHOWN.get(column, ())]
        shown = {
            name: cells for name, cells in self[:MAX_ROWS_SHOWN]._columns().items() if name not in hidden
        }
        yield table(shown) if self else Block(text="Nothing found.")
        if len(self) > MAX_ROWS_SHOWN:
            yield Block(text=f"and {len(self) - MAX_ROWS_SHOWN:,} more")
