"""Listing the files in a folder or a zip."""

import os
import shutil
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo, is_zipfile

from personagraph.logs.io.files import LogFile, check_unpacked_size
from personagraph.records import InputError

ZIP_MAGIC = b"PK\x03\x04"
MAX_ZIP_DEPTH = 4
MAX_INNER_ZIPS = 200


def existing_path(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise InputError(f"{path}: no such file. Check the path.")
    return path


@contextmanager
def open_files(path: Path) -> Iterator[list[LogFile]]:
    """List the files at a path, sorted by name, without hidden ones. A zip is replaced by its members."""
    with ExitStack() as stack:
        if path.is_dir():
            names = sorted(PurePosixPath(file.relative_to(path).as_posix()) for file in path.rglob("*"))
            files = [LogFile.at(path / n, n) for n in names if _is_visible(n) and (path / n).is_file()]
        else:
            files = [LogFile.at(path) if path.is_file() else _copy_pipe(path, stack)]
        yield [member for file in files for member in _expand_zip(file, stack, len(files) == 1)]


def open_zip(file: LogFile, stack: ExitStack) -> ZipFile:
    try:
        archive = stack.enter_context(ZipFile(stack.enter_context(file.opener())))
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{file.name}: damaged or cut short ({error}). Fetch it again.") from error
    members = archive.infolist()
    check_unpacked_size(file.name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


def _temporary_copy(source: IO[bytes], stack: ExitStack) -> Callable[[], IO[bytes]]:
    """An opener of a copy on disk. A pipe can be read only once, and a zip's member is slow to seek in."""
    copy = Path(stack.enter_context(TemporaryDirectory())) / "log"
    with copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return lambda: copy.open("rb")


def _copy_pipe(pipe: Path, stack: ExitStack) -> LogFile:
    with pipe.open("rb") as source:
        return LogFile(str(pipe), PurePosixPath(pipe.name), _temporary_copy(source, stack))


def _expand_zip(file: LogFile, stack: ExitStack, is_only_file: bool) -> Iterator[LogFile]:
    """The members of a zip, and of the zips in it. The limits on unpacking count all of them together."""
    if file.suffix != ".zip" or not (is_only_file or _is_zip(file)):
        yield file
        return
    outer = open_zip(file, stack)
    packed, unpacked, count = sum(m.compress_size for m in outer.infolist()), 0, 0
    pending = deque([(file, outer, 1)])
    while pending:
        container, archive, depth = pending.popleft()
        unpacked += sum(member.file_size for member in archive.infolist())
        check_unpacked_size(file.name, packed, unpacked)
        for member in _members(container, archive, depth > 1):
            if member.suffix != ".zip":
                yield member
            elif depth == MAX_ZIP_DEPTH or (count := count + 1) > MAX_INNER_ZIPS:
                limits = f"over {MAX_ZIP_DEPTH} deep, or over {MAX_INNER_ZIPS} of them"
                raise InputError(f"{file.name}: has zips within zips, {limits}. Unpack it first.")
            else:
                try:
                    with member.opener() as source:
                        copy = replace(member, opener=_temporary_copy(source, stack))
                    pending.append((member, open_zip(copy, stack), depth + 1))
                except (InputError, OSError, BadZipFile, EOFError, zlib.error):
                    yield member  # whether a damaged file matters is decided with the others


def _is_zip(file: LogFile) -> bool:
    with file.open() as stream:
        return is_zipfile(stream)


def _members(file: LogFile, archive: ZipFile, is_inner: bool) -> Iterator[LogFile]:
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(member.filename)
        if not member.is_dir() and _is_visible(path):
            name = f"{file.name}/{member.filename}"
            yield LogFile(
                name, file.path / path if is_inner else path, partial(_open_member, archive, member)
            )


def _open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:
        raise OSError("it is encrypted, or packed in an unusual way. Unpack it first") from error


def _is_visible(path: PurePosixPath) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
