"""Readers for CSV, Excel and Parquet, and the search for a table's header."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, Literal, TypeAlias

from personagraph.logs.cells import is_empty
from personagraph.logs.columns import column_key
from personagraph.logs.io.archives import open_zip
from personagraph.logs.io.files import MAX_RECORD_CHARACTERS, LogFile
from personagraph.logs.rows import Row
from personagraph.records import InputError
from personagraph.records.errors import missing_extra

# A line's location and its cells.
Line: TypeAlias = tuple[str, Sequence[Any]]

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 20
PARQUET_BATCH_ROWS = 1024


def read_csv(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    return _rows_under_header(_csv_lines(file, _detect_delimiter(file, known)), known)


def read_workbook(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    """Read every sheet. If there are several, those with no known column are omitted."""
    from python_calamine import CalamineError, CalamineWorkbook

    with ExitStack() as stack:
        open_zip(file, stack)  # checks the unpacked size
        try:
            book = CalamineWorkbook.from_filelike(stack.enter_context(file.open()))
            for name in book.sheet_names:
                grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                lines = ((f"{file.name}, {name}, row {n}", cells) for n, cells in enumerate(grid, start=1))
                rows = list(_rows_under_header(lines, known))
                if len(book.sheet_names) == 1 or any(_count_known(list(row.cells), known) for row in rows):
                    yield from rows
                else:
                    reason = f"on the sheet {name!r}, which has no known column"
                    yield from (Row(row.where, {}, omitted=reason) for row in rows)
        except CalamineError as error:
            raise InputError(f"{file.name}: not a readable workbook ({error}). Save it again.") from error


def read_parquet(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra(f"Reading {file.name}", "parquet") from error
    with file.open() as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(PARQUET_BATCH_ROWS)
            for number, cells in enumerate(chain.from_iterable(b.to_pylist() for b in batches), start=1):
                cells.pop("__index_level_0__", None)
                yield Row(f"{file.name}, row {number}", cells)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise InputError(f"{file.name}: not a readable Parquet file ({error}).") from error


def _detect_delimiter(file: LogFile, known: Collection[str]) -> str:
    """Return the delimiter whose header has the most known names, and then the most columns."""
    head = [line for line in file.head().split("\n") if line.strip(f" {DELIMITERS}")]

    def score(delimiter: str) -> tuple[int, int]:
        reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        lines = list(islice(reader, HEADER_SEARCH_LINES))
        header = lines[_find_header(lines, known)] if lines else []
        return _count_known(header, known), len(header)

    return max(DELIMITERS, key=score)


def _csv_lines(file: LogFile, delimiter: str) -> Iterator[Line]:
    # Many programs write TSV with no quoting at all, so there a quote may be ordinary text.
    is_unquoted = delimiter == "\t" and _has_bare_quotes(file)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL
    lines = file.lines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting)
    start = 1
    try:
        for cells in reader:
            yield f"{file.name}, line {start}", cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.name}, line {start}: broken CSV ({error}). Check its quotes.") from error


def _has_bare_quotes(file: LogFile) -> bool:
    try:
        for _ in csv.reader(file.lines(), delimiter="\t", skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return True
    return False


def _rows_under_header(lines: Iterator[Line], known: Collection[str]) -> Iterator[Row]:
    """Find the header, which may have a title above it, and yield the lines below it as rows."""
    filled = ((where, _strip_cells(cells)) for where, cells in lines if not all(map(is_empty, cells)))
    first = list(islice(filled, HEADER_SEARCH_LINES))
    if not first:
        return
    index = _find_header([cells for _, cells in first], known)
    yield from (Row(where, {}, omitted="a line above the header") for where, _ in first[:index])
    header = first[index][1]
    names = _column_names(*first[index])
    for where, cells in chain(first[index + 1 :], filled):
        if cells == header:
            yield Row(where, {}, omitted="a repeat of the header")
        elif len(cells) > len(names) and _count_filled(cells[len(names) :]):
            fault = f"{len(cells)} cells under {len(names)} columns. Quote text that holds the delimiter."
            yield Row(where, {}, fault)
        else:
            yield Row(where, dict(zip(names, chain(cells, [""] * (len(names) - len(cells))), strict=False)))


def _find_header(lines: Sequence[Sequence[Any]], known: Collection[str]) -> int:
    """Return the index of the first line with two known names, or with one and wider than all above."""
    scores = [_count_known(cells, known) for cells in lines]
    widths = list(map(_count_filled, lines))
    for min_score in (2, 1):
        for index, score in enumerate(scores):
            wide_above = [above for above in range(index) if widths[above] >= widths[index]]
            if score >= min_score and all(min_score == 2 and not scores[above] for above in wide_above):
                return index
    return 0


def _column_names(where: str, cells: Sequence[Any]) -> list[str]:
    header = ["" if is_empty(cell) else str(cell) for cell in cells]
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise InputError(f"{where}: two columns are named {repeated[0]!r}. Rename one.")
    return [name or f"column {number}" for number, name in enumerate(header, start=1)]


def _count_known(cells: Sequence[Any], known: Collection[str]) -> int:
    keys = {column_key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 100}
    return len(keys.intersection(known))


def _count_filled(cells: Sequence[Any]) -> int:
    return sum(not is_empty(cell) for cell in cells)


def _strip_cells(cells: Sequence[Any]) -> list[Any]:
    return [cell.strip() if isinstance(cell, str) else cell for cell in cells]
