"""Writing a file of users' data: whole or not at all, and readable by its owner only."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from personagraph.records.errors import PersonaGraphError


@contextmanager
def private_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty draft, which takes the path's place if the block ends well."""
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
        raise PersonaGraphError(f"{path}: cannot be written: {error.strerror}. Check its folder.") from error


def write_private(path: str | os.PathLike[str], pieces: Iterable[bytes]) -> int:
    """Returns the number of pieces."""
    with private_file(path) as draft, draft.open("wb") as file:
        return sum(file.write(piece) >= 0 for piece in pieces)
