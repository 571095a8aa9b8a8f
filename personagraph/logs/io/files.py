"""Opening one file, plain or gzipped, as bytes or text."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile

from personagraph.records import InputError
from personagraph.records.caching import cached_property

BLOCK_BYTES = 2**20
HEAD_CHARACTERS = 2**18
GZIP_MAGIC = b"\x1f\x8b"

MAX_RECORD_CHARACTERS = 64_000_000  # of one line, or one element of a JSON list
MAX_UNPACKED_BYTES = 200 * 2**30
# Deflate reaches about 1,030 on a run of one byte, and seldom 100 on a log. Small files may reach any ratio.
MAX_COMPRESSION_RATIO = 500
SMALL_FILE_BYTES = 256 * 2**20

# "surrogateescape" turns each byte that it cannot decode into one of these code points.
_UNDECODED = re.compile("[\udc80-\udcff]")
_NON_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")


@dataclass(frozen=True)
class LogFile:
    """A file on disk or in an archive, which can be opened any number of times."""

    name: str  # for messages
    path: PurePosixPath  # relative to the folder or archive that holds it
    opener: Callable[[], IO[bytes]]
    given_encoding: str | None = None

    @classmethod
    def at(cls, path: Path, relative: PurePosixPath | None = None) -> "LogFile":
        return cls(str(path), relative or PurePosixPath(path.name), lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file as bytes, decompressing gzip."""
        with self._open_streams() as (_, unpacked):
            yield unpacked

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Open the file as text. Every kind of line ending reads as a line feed."""
        encoding = self.encoding
        with self.open() as file:
            try:
                yield io.TextIOWrapper(file, encoding, errors="surrogateescape")
            except UnicodeError as error:
                raise InputError(f"{self.name}: not {encoding} text. Save it as UTF-8.") from error

    def head(self) -> str:
        with self.text() as file:
            return file.read(HEAD_CHARACTERS)

    def lines(self) -> Iterator[str]:
        with self.text() as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_RECORD_CHARACTERS:
                    raise InputError(
                        f"{self.name}, line {number}: over {MAX_RECORD_CHARACTERS:,} characters. Split it."
                    )
                self.check_decoded(line, number)
                yield line

    def check_decoded(self, text: str, line: int) -> None:
        """Raise InputError if the text holds bytes that are not in the file's encoding."""
        if not text.isascii() and _UNDECODED.search(text):
            raise InputError(
                f"{self.name}, line {line}: not {self.encoding.removesuffix('-sig')} text, as the rest is. "
                "Save the file as UTF-8, or name its encoding with encoding= (--encoding)."
            )

    @cached_property
    def encoding(self) -> str:
        """The given encoding, else UTF-8 or UTF-16, or Windows-1252 if no non-ASCII byte is valid UTF-8."""
        # Not charset-normalizer: it takes some UTF-8 for Windows-1252, which would change text and event ids.
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        first, has_utf8, has_other = b"", False, False
        for block in self._blocks():  # to the end in every case, since this also checks the unpacked size
            first = first or block
            if not (has_utf8 or block.isascii()):
                text = decoder.decode(block)
                has_utf8 = bool(_NON_ASCII.search(text))
                has_other |= bool(_UNDECODED.search(text))
        if self.given_encoding:
            return "utf-8-sig" if codecs.lookup(self.given_encoding).name == "utf-8" else self.given_encoding
        if (by_first_bytes := json.detect_encoding(first)).startswith(("utf-16", "utf-32")):
            return by_first_bytes
        return "windows-1252" if (has_other or decoder.decode(b"", True)) and not has_utf8 else "utf-8-sig"

    def _blocks(self) -> Iterator[bytes]:
        with self._open_streams() as (packed, unpacked):
            for block in iter(partial(unpacked.read, BLOCK_BYTES), b""):
                check_unpacked_size(self.name, packed.tell(), unpacked.tell())
                yield block

    @contextmanager
    def _open_streams(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            with self.opener() as file:
                is_gzip = file.read(2) == GZIP_MAGIC
                file.seek(0)
                yield file, io.BufferedReader(gzip.GzipFile(fileobj=file)) if is_gzip else file
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
            raise InputError(f"{self.name}: damaged or cut short ({error}). Fetch it again.") from error
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read: {error.strerror or error}.") from error


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    """Raise InputError for a decompression bomb."""
    limit = min(MAX_COMPRESSION_RATIO * packed, max(MAX_UNPACKED_BYTES, packed))
    if unpacked > max(SMALL_FILE_BYTES, limit):
        raise InputError(
            f"{name}: unpacks to over {MAX_COMPRESSION_RATIO} times its size, or over "
            f"{MAX_UNPACKED_BYTES // 2**30} GiB. If you trust it, unpack it yourself."
        )
