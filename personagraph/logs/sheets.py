"""Excel workbooks and Parquet files."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import chain

from personagraph.logs.archives import open_zip
from personagraph.logs.files import LogFile
from personagraph.logs.headers import known_names, rows_under_header
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError
from personagraph.records.errors import missing_extra

PARQUET_ROWS = 1024


def read_workbook(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    """Every sheet. Beside others, one that has no known column is taken for notes."""
    from python_calamine import CalamineError, CalamineWorkbook

    with ExitStack() as stack:
        open_zip(file, stack)  # for its check of the size
        try:
            book = CalamineWorkbook.from_filelike(stack.enter_context(file.open()))
            for name in book.sheet_names:
                grid = enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), start=1)
                rows = list(rows_under_header(((f"{file.name}, {name}, row {n}", c) for n, c in grid), known))
                is_notes = len(book.sheet_names) > 1 and not any(
                    known_names(list(r.cells), known) for r in rows
                )
                reason = f"on the sheet {name!r}, which has no known column"
                yield from (Row(row.where, {}, omitted=reason) if is_notes else row for row in rows)
        except CalamineError as error:
            raise PersonaGraphError(
                f"{file.name}: not a readable workbook ({error}). Save it again."
            ) from error


def read_parquet(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra(f"Reading {file.name}", "parquet") from error
    with file.open() as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(PARQUET_ROWS)
            for number, cells in enumerate(chain.from_iterable(b.to_pylist() for b in batches), start=1):
                cells.pop("__index_level_0__", None)
                yield Row(f"{file.name}, row {number}", cells)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise PersonaGraphError(f"{file.name}: not a readable Parquet file ({error}).") from error
