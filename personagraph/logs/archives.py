"""The files in a folder or a zip."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from personagraph.logs.files import LogFile, check_unpacked_size
from personagraph.records import PersonaGraphError

ZIP_MARK = b"PK\x03\x04"


def existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise PersonaGraphError(f"{path}: no such file. Check the path.")
    return path


@contextmanager
def files_in(path: Path) -> Iterator[list[LogFile]]:
    """In the order of their names, without hidden ones."""
    with ExitStack() as stack:
        if path.is_dir():
            places = {PurePosixPath(file.relative_to(path).as_posix()): file for file in path.rglob("*")}
            files = [
                LogFile.at(places[p], p) for p in sorted(places) if _is_visible(p) and places[p].is_file()
            ]
        else:
            files = [LogFile.at(path) if path.is_file() else _copied(path, stack)]
        yield [member for file in files for member in _unzipped(file, stack)]


def open_zip(file: LogFile, stack: ExitStack) -> ZipFile:
    try:
        archive = stack.enter_context(ZipFile(stack.enter_context(file.opener())))
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise PersonaGraphError(f"{file.name}: damaged or cut short ({error}). Fetch it again.") from error
    members = archive.infolist()
    check_unpacked_size(file.name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


def _copied(pipe: Path, stack: ExitStack) -> LogFile:
    """A pipe can be read only once."""
    copy = Path(stack.enter_context(TemporaryDirectory())) / "log"
    with pipe.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return LogFile(str(pipe), PurePosixPath(pipe.name), lambda: copy.open("rb"))


def _unzipped(file: LogFile, stack: ExitStack) -> list[LogFile]:
    if file.suffix != ".zip":
        return [file]
    archive = open_zip(file, stack)
    members = sorted((m for m in archive.infolist() if not m.is_dir()), key=lambda member: member.filename)
    return [
        LogFile(f"{file.name}/{m.filename}", PurePosixPath(m.filename), partial(_open_member, archive, m))
        for m in members
        if _is_visible(PurePosixPath(m.filename))
    ]


def _open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:
        raise OSError("it is encrypted, or packed in an unusual way. Unpack it first") from error


def _is_visible(path: PurePosixPath) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
