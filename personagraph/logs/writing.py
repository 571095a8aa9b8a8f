"""Writing a file of a user's data."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp

from personagraph.records import PersonaGraphError


def write_private(path: str | os.PathLike[str], pieces: Iterable[bytes]) -> int:
    """Whole or not at all, and readable by its owner only. Returns the number of pieces."""
    target, count = Path(path).expanduser(), 0
    try:
        descriptor, draft = mkstemp(dir=target.parent, prefix=".personagraph-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                for piece in pieces:
                    file.write(piece)
                    count += 1
            Path(draft).replace(target)
        finally:
            with suppress(FileNotFoundError):
                Path(draft).unlink()
    except OSError as error:
        raise PersonaGraphError(f"{path}: cannot be written: {error.strerror}. Check its folder.") from error
    return count
