"""Choosing the reader for one file, by its content and its name."""

from collections.abc import Callable, Collection, Iterator, Mapping

from personagraph.logs.archives import ZIP_MARK
from personagraph.logs.delimited import DELIMITERS, read_delimited
from personagraph.logs.exports import whatsapp
from personagraph.logs.files import LogFile
from personagraph.logs.json_files import read_json
from personagraph.logs.rows import Row
from personagraph.logs.sheets import read_parquet, read_workbook

READERS: Mapping[str, Callable[[LogFile, Collection[str]], Iterator[Row]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "json": read_json,
    "jsonl": read_json,
    "ndjson": read_json,
    "xlsx": read_workbook,
    "parquet": read_parquet,
}
TEXT_SUFFIXES = ("", ".txt", ".log", ".dat")


def container_of(file: LogFile, *, is_alone: bool) -> str | None:
    """A reader's name, or WhatsApp's. Among other files, text counts as a table only by its name."""
    named = file.suffix.lstrip(".")
    if not (is_alone or named in READERS or file.suffix in TEXT_SUFFIXES):
        return None
    with file.open() as stream:
        mark = stream.read(4)
    if mark in (b"PAR1", ZIP_MARK) or named in ("xlsx", "parquet"):
        return named if named in ("xlsx", "parquet") else "parquet" if mark == b"PAR1" else "xlsx"
    head = file.head().lstrip()
    if named not in READERS and whatsapp.is_chat(head):
        return whatsapp.NAME
    if named in READERS:
        return named
    if not is_alone or "\0" in head:
        return None
    return "json" if head.startswith(("{", "[")) else "csv" if set(head) & set(DELIMITERS) else None
