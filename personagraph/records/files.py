"""Writing users' data to files: atomically, privately, and as CSV that is safe in a spreadsheet."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import mkstemp

from personagraph.records.errors import InputError

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@\uff0b\uff0d\uff1d\uff20]")


@contextmanager
def private_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary file that only its owner can read. It replaces `path` if the block succeeds."""
    target = Path(path).expanduser()
    try:
        descriptor, name = mkstemp(dir=target.parent, prefix=".personagraph-")
        os.close(descriptor)
        try:
            yield Path(name)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}. Check its folder.") from error


def write_private(path: str | os.PathLike[str], pieces: Iterable[bytes]) -> int:
    """Write the pieces to a private file, and return how many there were."""
    with private_file(path) as draft, draft.open("wb") as file:
        return sum(file.write(piece) >= 0 for piece in pieces)


def write_csv(path: str | os.PathLike[str], columns: Mapping[str, Sequence[object]]) -> None:
    """Write a private CSV file, with the byte order mark by which Excel recognises UTF-8."""
    with private_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))


def _cell(value: object) -> object:
    """Text that would be taken for a formula gets an apostrophe in front."""
    match value:
        case str():
            return f"'{value}" if _FORMULA.match(value) else value
        case datetime():
            return value.isoformat()
        case tuple() | Mapping():
            return json.dumps(value, ensure_ascii=False) if value else ""
    return value
