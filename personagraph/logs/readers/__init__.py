"""Readers, which turn a file into rows that still have the file's own column names."""

from collections.abc import Callable, Collection, Iterator, Mapping

from personagraph.logs.io.files import LogFile
from personagraph.logs.readers.json import read_json
from personagraph.logs.readers.tables import read_csv, read_parquet, read_workbook
from personagraph.logs.rows import Row

# By file type. A reader's second argument, `known`, has the `column_key` of each column name to expect.
READERS: Mapping[str, Callable[[LogFile, Collection[str]], Iterator[Row]]] = {
    "csv": read_csv,
    "tsv": read_csv,
    "json": read_json,
    "jsonl": read_json,
    "ndjson": read_json,
    "xlsx": read_workbook,
    "parquet": read_parquet,
}
