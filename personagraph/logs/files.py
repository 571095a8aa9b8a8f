"""One file of a log, wherever it is packed and however its text was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile

from personagraph.logs import limits
from personagraph.records import PersonaGraphError

BLOCK_BYTES = 2**20
GZIP_MARK = b"\x1f\x8b"

_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")


@dataclass(frozen=True)
class LogFile:
    """It can be read again and again. `name` is for messages; `path` is its place in what was given."""

    name: str
    path: PurePosixPath
    opener: Callable[[], IO[bytes]]
    given_encoding: str | None = None

    @classmethod
    def at(cls, path: Path, within: PurePosixPath | None = None) -> "LogFile":
        return cls(str(path), within or PurePosixPath(path.name), lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._open_both() as (_, unpacked):
            yield unpacked

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Every kind of line ending reads as a line feed."""
        encoding = self.encoding
        with self.open() as file:
            try:
                yield io.TextIOWrapper(file, encoding, errors="surrogateescape")
            except UnicodeError as error:
                raise PersonaGraphError(f"{self.name}: not {encoding} text. Save it as UTF-8.") from error

    def lines(self) -> Iterator[str]:
        with self.text() as file:
            for number, line in enumerate(iter(partial(file.readline, limits.RECORD_CHARACTERS + 1), ""), 1):
                if len(line) > limits.RECORD_CHARACTERS:
                    raise PersonaGraphError(
                        f"{self.name}, line {number}: over {limits.RECORD_CHARACTERS:,} characters. Split it."
                    )
                yield line if line.isascii() else self.decoded(line, f"line {number}")

    def decoded(self, text: str, place: str) -> str:
        if _UNDECODED.search(text):
            raise PersonaGraphError(
                f"{self.name}, {place}: not {self.encoding.removesuffix('-sig')} text, as the rest is. "
                "Save the file as UTF-8, or name its encoding with encoding= (--encoding)."
            )
        return text

    def head(self) -> str:
        with self.text() as file:
            return file.read(BLOCK_BYTES // 4)

    @cached_property
    def encoding(self) -> str:
        """Windows-1252 only if it has bytes that are not UTF-8, and no character beyond ASCII that is."""
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        first, has_utf8, has_other = b"", False, False
        for block in self._blocks():
            first = first or block
            if not (has_utf8 or block.isascii()):
                text = decoder.decode(block)
                has_utf8, has_other = bool(_DECODED.search(text)), has_other or bool(_UNDECODED.search(text))
        if self.given_encoding:
            return "utf-8-sig" if codecs.lookup(self.given_encoding).name == "utf-8" else self.given_encoding
        if first[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "utf-16"
        if len(first) > 3 and first[:4].count(0) == 2:
            return "utf-16-be" if first[0] == 0 else "utf-16-le"
        return "windows-1252" if (has_other or decoder.decode(b"", True)) and not has_utf8 else "utf-8-sig"

    def _blocks(self) -> Iterator[bytes]:
        with self._open_both() as (packed, unpacked):
            for block in iter(partial(unpacked.read, BLOCK_BYTES), b""):
                check_unpacked_size(self.name, packed.tell(), unpacked.tell())
                yield block

    @contextmanager
    def _open_both(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            with self.opener() as file:
                is_gzip = file.read(2) == GZIP_MARK
                file.seek(0)
                yield file, io.BufferedReader(gzip.GzipFile(fileobj=file)) if is_gzip else file
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
            raise PersonaGraphError(
                f"{self.name}: damaged or cut short ({error}). Fetch it again."
            ) from error
        except OSError as error:
            raise PersonaGraphError(f"{self.name}: cannot be read: {error.strerror or error}.") from error


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(
        limits.ANY_RATIO_BYTES, min(limits.PACKING_RATIO * packed, max(limits.UNPACKED_BYTES, packed))
    ):
        raise PersonaGraphError(
            f"{name}: unpacks to over {limits.PACKING_RATIO} times its size, or over "
            f"{limits.UNPACKED_BYTES // 2**30} GiB. If you trust it, unpack it yourself."
        )
