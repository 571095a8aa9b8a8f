"""Reading a source (a path, a DataFrame or an iterable) as rows whose columns are fields."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from personagraph.logs import detection
from personagraph.logs.exports import NETFLIX_HISTORY, whatsapp
from personagraph.logs.formats import LogFormat, apply_format
from personagraph.logs.io.archives import existing_path, open_files
from personagraph.logs.io.files import LogFile
from personagraph.logs.options import Options
from personagraph.logs.readers import READERS, markdown
from personagraph.logs.readers.memory import read_in_memory
from personagraph.logs.rows import Row
from personagraph.logs.selection import select_files
from personagraph.logs.timestamps import TimestampParser
from personagraph.records import InputError

LogSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]

MAX_LISTED_FILES = 10


class SourceReader:
    """Reads one source, and records in `notes` how each file was interpreted."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.notes: list[str] = []

    def read(self, source: LogSource) -> Iterator[Iterator[Row]]:
        """Yield the rows of each file in turn. Records in memory count as one file."""
        if isinstance(source, str | os.PathLike):
            yield from self._read_path(existing_path(source))
        else:
            rows = read_in_memory(source)
            first = list(islice(rows, 1))
            format = detection.detect_format(first[0].cells if first else (), self.options)
            yield self._map_fields(chain(first, rows), format, name="Records")

    def _read_path(self, path: Path) -> Iterator[Iterator[Row]]:
        options = self.options
        suffixes = markdown.SUFFIXES if options.record_type == "document" and not options.format else ()
        with open_files(path) as found:
            files = [replace(file, given_encoding=options.encoding) for file in found]
            documents = [file for file in files if file.suffix in suffixes]
            others = [file for file in files if file.suffix not in suffixes]
            selected, passed_over = select_files(others, options, is_only_file=len(files) == 1)
            if not (documents or selected):
                raise InputError(
                    f"{path}: holds no {options.record_type}s in a known format. Check its columns' names, "
                    f"or name its format with format= (--format): {', '.join(READERS)}."
                )
            for reason, unread in passed_over.items():
                names = [file.name.removeprefix(f"{path}/") for file in unread]
                rest = f" and {len(names) - MAX_LISTED_FILES:,} more" if len(names) > MAX_LISTED_FILES else ""
                self._note(f"Passed over, as {reason}", ", ".join(names[:MAX_LISTED_FILES]) + rest)
            yield map(markdown.read_document, documents)
            yield from map(self._read_file, selected)

    def _read_file(self, detected: detection.DetectedFile) -> Iterator[Row]:
        file, file_type, _, format = detected
        is_legacy = file_type not in detection.BINARY_TYPES.values() and file.encoding == "windows-1252"
        description = f"{file_type}, read as Windows-1252" if is_legacy else file_type
        if file_type == whatsapp.NAME:
            return self._read_whatsapp(file, description)
        rows = detection.read_raw_rows(file, file_type, self.options)
        return self._map_fields(rows, format, file.name, str(file.path), description)

    def _read_whatsapp(self, file: LogFile, description: str) -> Iterator[Row]:
        options = self.options
        timestamps = TimestampParser(options.date_order or whatsapp.detect_year_first(file))
        for row in timestamps.parse_rows(whatsapp.read_chat(file, options.speaker or options.user)):
            day = str(row.cells["time"])[:10]
            yield row._replace(cells={**row.cells, "user": options.user or options.speaker, "session": day})
        self._note(file.name, description, *timestamps.notes)

    def _map_fields(
        self, rows: Iterable[Row], format: LogFormat | None, name: str, path: str = "", description: str = ""
    ) -> Iterator[Row]:
        mapper, timestamps = self.options.column_mapper, TimestampParser(self.options.date_order)
        rows = apply_format(format, rows, path) if format else mapper.map_rows(rows, name)
        if format is NETFLIX_HISTORY:
            rows = (row._replace(former={"kind": "message", "tags": None}) for row in rows)
        yield from timestamps.parse_rows(map(self._apply_speaker, rows) if self.options.speaker else rows)
        columns = ", ".join(f"{field}={column}" for field, column in mapper.used.items())
        self._note(name, description, f"the {format.name} format" if format else columns, *timestamps.notes)

    def _apply_speaker(self, row: Row) -> Row:
        """Apply `speaker=`: other speakers get the role "other", and other profiles are omitted."""
        wanted = str(self.options.speaker).casefold()
        if speaker := row.cells.get("speaker"):
            role = row.cells.get("role")
            if str(speaker).strip().casefold() == wanted:
                role = "user"
            elif role in (None, "", "user"):
                role = "other"
            return row._replace(cells={**row.cells, "role": role})
        if not (profile := row.cells.get("user")):
            return row
        if str(profile).strip().casefold() != wanted:
            return row._replace(omitted=f"of {profile!r}, who is not the speaker asked for")
        return row._replace(cells={**row.cells, "user": self.options.user or profile})

    def _note(self, name: str, *parts: str) -> None:
        self.notes.append(f"{name}: {'; '.join(filter(None, parts)) or 'none'}.")


def read_table(path: Path) -> Iterator[Row]:
    """Read one file's rows, with its own column names."""
    file = LogFile.at(existing_path(path))
    file_type = detection.detect_file_type(file, is_only_file=True)
    if not file_type or file_type not in READERS:
        raise InputError(f"{path}: not one of {', '.join(READERS)}.")
    return (row for row in READERS[file_type](file, ()) if not row.omitted)
