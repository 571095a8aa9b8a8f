"""Reading records that are already in memory: DataFrames, dicts, events and documents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any

from personagraph.logs.rows import UTC_OFFSET, Row
from personagraph.records import Document, Event, InputError


def read_in_memory(source: Any) -> Iterator[Row]:
    if hasattr(source, "itertuples"):
        return _read_pandas(source)
    if hasattr(source, "iter_rows") or hasattr(source, "collect_schema"):  # Polars, eager or lazy
        rows = source.lazy().collect().iter_rows(named=True)
        return (Row(f"DataFrame, row {number}", cells) for number, cells in enumerate(rows))
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        return _read_objects(source)
    given = type(source).__name__
    raise InputError(f"Cannot import a {given}. Give a path, a DataFrame or a list of records.")


def _read_pandas(frame: Any) -> Iterator[Row]:
    """Read a pandas DataFrame. A named index counts as columns."""
    labels = frame.index
    if named := [name for name in labels.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    if not frame.columns.is_unique:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"DataFrame: two columns are named {name!r}. Rename one.")
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    for label, cells in zip(labels, values, strict=True):
        yield Row(f"DataFrame, row {label}", dict(zip(frame.columns, cells, strict=True)))


def _read_objects(objects: Iterable[object]) -> Iterator[Row]:
    for number, record in enumerate(objects, start=1):
        where = f"record {number}"
        if isinstance(record, Mapping):
            yield Row(where, record)
        elif isinstance(record, Event | Document):
            yield Row(where, _cells(record))
        else:
            yield Row(where, {}, f"a {type(record).__name__}, not a dict, an Event or a Document.")


def _cells(record: Event | Document) -> dict[str, Any]:
    cells = {field.name: getattr(record, field.name) for field in fields(record)}
    cells[UTC_OFFSET] = cells.pop("utc_offset", None)
    if cells.get("kind") == "message" and cells["value"] is not None:
        del cells["kind"]  # the dataclass's default, which a value overrides
    return cells
