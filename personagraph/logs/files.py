"""Opening text files however they were saved."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import regex

from personagraph.records import PersonaGraphError

_UNDECODED = regex.compile("[\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 or UTF-16 file, with their endings."""
    try:
        with path.open(encoding=_encoding(path), errors="surrogateescape", newline="") as file:
            for number, line in enumerate(file, start=1):
                if not line.isascii() and _UNDECODED.search(line):
                    raise PersonaGraphError(f"{path}, line {number}: not UTF-8 text. Save the file as UTF-8.")
                yield line
    except UnicodeError as error:
        raise PersonaGraphError(f"{path}: broken UTF-16 text. Save the file as UTF-8.") from error
    except OSError as error:
        raise PersonaGraphError(f"{path}: cannot be read: {error.strerror}.") from error


def _encoding(path: Path) -> str:
    if not path.is_file():  # a pipe can be read only once
        return "utf-8-sig"
    with path.open("rb") as file:
        return "utf-16" if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
