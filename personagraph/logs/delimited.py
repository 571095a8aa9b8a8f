"""CSV and its relatives: a header, then one record a row."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from personagraph.logs.files import read_lines
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

DELIMITERS = ",;\t|"
LONGEST_CELL = 2**31 - 1


def read_delimited(path: Path) -> Iterator[Row]:
    records = _records(path)
    line, header = next(records, (0, []))
    header = [name.strip() for name in header]
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise PersonaGraphError(f"{path}, line {line}: two columns are named {repeated[0]!r}. Rename one.")
    names = [name or f"column {number}" for number, name in enumerate(header, start=1)]
    for line, cells in records:
        where = f"{path}, line {line}"
        if any(cell.strip() for cell in cells[len(names) :]):
            fault = f"{len(cells)} cells under {len(names)} columns. Quote text that holds the delimiter."
            yield Row(where, {}, fault)
        else:
            yield Row(where, dict(zip(names, cells, strict=False)))


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The records that are not blank, each with the line that it starts on."""
    lines = read_lines(path)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    csv.field_size_limit(LONGEST_CELL)
    delimiter = max(DELIMITERS, key="".join(head).count)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise PersonaGraphError(f"{path}, line {start}: broken CSV ({error}). Check its quotes.") from error
