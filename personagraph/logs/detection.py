"""Detecting each file's type and export format."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from personagraph.logs.columns import column_key
from personagraph.logs.exports import NETFLIX_HISTORY, whatsapp
from personagraph.logs.formats import LogFormat, column_keys, matches_format
from personagraph.logs.io.archives import ZIP_MAGIC
from personagraph.logs.io.files import LogFile
from personagraph.logs.options import Options
from personagraph.logs.readers import READERS
from personagraph.logs.readers.tables import DELIMITERS
from personagraph.logs.rows import Row
from personagraph.records import InputError

SAMPLE_ROWS = 30
TEXT_SUFFIXES = ("", ".txt", ".log", ".dat")
BINARY_TYPES = {b"PAR1": "parquet", ZIP_MAGIC: "xlsx"}


class DetectedFile(NamedTuple):
    """A file with its type, the columns of its first record, and its export format if it has one."""

    file: LogFile
    file_type: str
    columns: Sequence[str] = ()
    format: LogFormat | None = None

    @property
    def is_export(self) -> bool:
        return bool(self.format) or self.file_type == whatsapp.NAME


def detect_file_type(file: LogFile, *, is_only_file: bool) -> str | None:
    """Return a key of `READERS`, "whatsapp" or None. Among other files, CSV and JSON need their suffix."""
    extension = file.suffix.lstrip(".")
    if not (is_only_file or extension in READERS or file.suffix in TEXT_SUFFIXES):
        return None
    with file.open() as stream:
        magic = stream.read(4)
    if extension in BINARY_TYPES.values():
        return extension
    if magic in BINARY_TYPES:
        return BINARY_TYPES[magic]
    head = file.head().lstrip()
    if extension in READERS:
        return extension
    if whatsapp.is_chat(head):
        return whatsapp.NAME
    if not is_only_file or "\0" in head:
        return None
    if head.startswith(("{", "[")):
        return "json"
    return "csv" if set(head) & set(DELIMITERS) else None


def detect_format(columns: Collection[str], options: Options) -> LogFormat | None:
    """Return the export format, or None for a plain table: one with `columns=`, or personagraph's fields."""
    is_native = "user" in columns and ("text" in columns or "item" in columns)
    if options.requested_format or options.columns or is_native:
        return options.requested_format
    is_bare = set(map(column_key, columns)) <= column_keys(NETFLIX_HISTORY)
    formats = (format for format in options.formats.values() if is_bare or format is not NETFLIX_HISTORY)
    return next((format for format in formats if matches_format(format, columns)), None)


def read_raw_rows(file: LogFile, file_type: str, options: Options) -> Iterator[Row]:
    """Read a file's rows, with its own column names."""
    formats = [options.requested_format] if options.requested_format else options.formats.values()
    return READERS[file_type](file, options.column_mapper.known_keys.union(*map(column_keys, formats)))


def inspect_file(file: LogFile, options: Options, is_only_file: bool) -> DetectedFile | None:
    """Return what the file is, or None if it is nothing that could hold records."""
    if file.suffix == ".zip":  # a sound one has been replaced by its members
        raise InputError(f"{file.name}: damaged or encrypted, or it unpacks to too much. Fetch it again.")
    requested = is_only_file and options.requested_file_type
    if not (file_type := requested or detect_file_type(file, is_only_file=is_only_file)):
        return None
    if file_type == whatsapp.NAME:
        return DetectedFile(file, file_type)
    rows = islice(read_raw_rows(file, file_type, options), SAMPLE_ROWS)
    columns = next((list(row.cells) for row in rows if row.cells), [])
    format = detect_format(columns, options)
    if format and not is_only_file and not matches_format(format, columns):
        return None
    return DetectedFile(file, file_type, columns, format)
