"""From what the caller gives, to rows whose columns are fields."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from personagraph.logs import pages
from personagraph.logs.archives import existing, files_in
from personagraph.logs.clock import Clock
from personagraph.logs.detection import Table, export_for, find_tables, raw_rows
from personagraph.logs.exports import whatsapp
from personagraph.logs.files import LogFile
from personagraph.logs.formats import LogFormat, mapped
from personagraph.logs.objects import read_in_memory
from personagraph.logs.options import Options
from personagraph.logs.rows import Row
from personagraph.logs.tables import READERS, container_of
from personagraph.records import PersonaGraphError

LogSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]

LISTED_FILES = 10


class Reader:
    """Reads one source. Its `notes` come to say what it understood."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.notes: list[str] = []

    def files(self, source: LogSource) -> Iterator[Iterator[Row]]:
        """The rows of each file in turn. Records in memory count as one file."""
        if isinstance(source, str | os.PathLike):
            yield from self._unpack(existing(source))
        else:
            rows = read_in_memory(source)
            first = list(islice(rows, 1))
            export = export_for(first[0].cells if first else (), self.options)
            yield self._rows("Records", "", chain(first, rows), export, Clock(self.options.date_order))

    def _unpack(self, path: Path) -> Iterator[Iterator[Row]]:
        options = self.options
        with files_in(path) as found:
            files = [replace(file, given_encoding=options.encoding) for file in found]
            is_page = options.shape == "document" and not options.format
            texts = [file for file in files if is_page and file.suffix in pages.SUFFIXES]
            others = [file for file in files if not (is_page and file.suffix in pages.SUFFIXES)]
            tables = find_tables(others, options, is_alone=len(files) == 1)
            if not (texts or tables):
                raise PersonaGraphError(
                    f"{path}: holds no {options.shape}s in a known format. Check its columns' names, or "
                    f"name its format with format= (--format): {', '.join(READERS)}."
                )
            taken = {table.file for table in tables}
            self._note_passed_over([str(file.path) for file in others if file not in taken])
            yield map(pages.read_page, texts)
            yield from map(self._read, tables)

    def _read(self, table: Table) -> Iterator[Row]:
        file, options = table.file, self.options
        is_recoded = table.container not in ("xlsx", "parquet") and file.encoding == "windows-1252"
        what = f"{table.container}, read as Windows-1252" if is_recoded else table.container
        if table.container != whatsapp.NAME:
            rows = raw_rows(file, table.container, options)
            yield from self._rows(file, what, rows, table.export, Clock(options.date_order))
            return
        clock = Clock(options.date_order or whatsapp.year_first(file))
        for row in clock.timed(whatsapp.read_chat(file, options.speaker or options.user)):
            time = row.cells["time"]
            owner = {"user": options.user or options.speaker, "session": str(time)[:10]}
            yield row._replace(cells={**row.cells, **owner})
        self.notes.append(f"{file.name}: {'; '.join([what, *clock.notes])}.")

    def _rows(
        self, file: LogFile | str, what: str, rows: Iterable[Row], export: LogFormat | None, clock: Clock
    ) -> Iterator[Row]:
        name, path = (file, "") if isinstance(file, str) else (file.name, str(file.path))
        renamer = self.options.renamer
        rows = mapped(export, rows, path) if export else renamer.renamed(rows, name)
        yield from clock.timed(map(self._of_speaker, rows) if self.options.speaker else rows)
        columns = ", ".join(f"{field}={column}" for field, column in renamer.used.items())
        parts = [what, f"the {export.name} format" if export else columns, *clock.notes]
        self.notes.append(f"{name}: {'; '.join(filter(None, parts)) or 'none'}.")

    def _of_speaker(self, row: Row) -> Row:
        """Of several speakers, the others are kept as such. Of several profiles, they are left out."""
        wanted = str(self.options.speaker).casefold()
        if speaker := row.cells.get("speaker"):
            is_own = str(speaker).strip().casefold() == wanted
            role = (
                "user"
                if is_own
                else "other"
                if row.cells.get("role") in (None, "", "user")
                else row.cells["role"]
            )
            return row._replace(cells={**row.cells, "role": role})
        if not (profile := row.cells.get("user")):
            return row
        if str(profile).strip().casefold() != wanted:
            return row._replace(omitted=f"of {profile!r}, who is not the speaker asked for")
        return row._replace(cells={**row.cells, "user": self.options.user or profile})

    def _note_passed_over(self, names: list[str]) -> None:
        rest = f" and {len(names) - LISTED_FILES:,} more" if len(names) > LISTED_FILES else ""
        if names:
            listed = ", ".join(names[:LISTED_FILES])
            self.notes.append(f"Passed over, as holding no {self.options.shape}s: {listed}{rest}.")


def read_table(path: Path) -> Iterator[Row]:
    """One file's rows, with its own columns."""
    file = LogFile.at(existing(path))
    container = container_of(file, is_alone=True)
    if not container or container not in READERS:
        raise PersonaGraphError(f"{path}: not one of {', '.join(READERS)}.")
    return (row for row in READERS[container](file, ()) if not row.omitted)
