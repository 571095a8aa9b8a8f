"""CSV and its relatives."""

import csv
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

from personagraph.logs import limits
from personagraph.logs.files import LogFile
from personagraph.logs.headers import SEARCHED_LINES, Line, header_place, known_names, rows_under_header
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

DELIMITERS = ",;\t|"


def read_delimited(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    return rows_under_header(_lines(file, _delimiter(file, known)), known)


def _delimiter(file: LogFile, known: Collection[str]) -> str:
    """The one that gives the best header."""
    head = [line for line in file.head().split("\n") if line.strip(f" {DELIMITERS}")]

    def fit(delimiter: str) -> tuple[int, int]:
        lines = list(islice(csv.reader(head, delimiter=delimiter, skipinitialspace=True), SEARCHED_LINES))
        header = lines[header_place(lines, known)] if lines else []
        return known_names(header, known), len(header)

    return max(DELIMITERS, key=fit)


def _lines(file: LogFile, delimiter: str) -> Iterator[Line]:
    """Many programs write TSV with no quoting at all, so there a quote may be mere text."""
    quoting: Literal[0, 3] = (
        csv.QUOTE_NONE if delimiter == "\t" and _has_bare_quotes(file) else csv.QUOTE_MINIMAL
    )
    reader = csv.reader(
        file.lines(), delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting
    )
    start = 1
    try:
        for cells in reader:
            yield f"{file.name}, line {start}", cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise PersonaGraphError(
            f"{file.name}, line {start}: broken CSV ({error}). Check its quotes."
        ) from error


def _has_bare_quotes(file: LogFile) -> bool:
    try:
        for _ in csv.reader(file.lines(), delimiter="\t", skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return True
    return False
